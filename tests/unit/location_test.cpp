#include "io/location.hpp"

#include <gtest/gtest.h>

namespace facesr {

TEST(Location, IsFoundAsCamerasWriteIt) {
  for (const char* text :
       {"F/2.8, ISO 100, GPS (8.5417, 47.3769, 19)", "[latitude: 47.37] [longtitude: 8.54]",
        "HOME(149.02,-20.25) 2017.08.05", "-33.86880, 151.20930", "47,3769; 8,5417",
        "+47.37+008.54/", "+4722+00832/", "47°22'36\"N 8°32'30\"E", "47\xB0 22.61'",
        "47 deg 22' 36.8\" N", "N47.37 E8.54 88km/h", "W:122.41 N:37.77", "N 47 22 36 E 8 32 30",
        "47.37N 8.54E", "$GPRMC,123519,A,4807.03,N,01131.00,E,022.4", R"({"lat":47.4,"lng":8.5})",
        "UTM 32T 465403 5247150", "Address: 1 High Street"}) {
    EXPECT_TRUE(mentions_location(text)) << text;
  }
}

TEST(Location, OrdinaryTextIsNone) {
  for (const char* text :
       {"", "Where is the GPS? At home, 5 miles north.", "It is 21°C, and costs 1,000.50 or 2.000.",
        "2024-01-02T03:04:05.000000Z", "00:00:01.000000 - 00:00:02.000000", "S01 E02", "S01E02",
        "F/2.8, SS 320, ISO 100, EV -0.3", "Chapter 1.2", "© 2019-2024 A. N. Other",
        "Lavf59.27.100"}) {
    EXPECT_FALSE(mentions_location(text)) << text;
  }
}

TEST(Location, TagsAreKnownByName) {
  for (const char* key : {"location-eng", "com.apple.quicktime.location.ISO6709", "GPS_LAT", "xyz"})
    EXPECT_TRUE(names_location(key)) << key;
  for (const char* key : {"title", "language", "translated_by", "creation_time"})
    EXPECT_FALSE(names_location(key)) << key;
}

}  // namespace facesr
