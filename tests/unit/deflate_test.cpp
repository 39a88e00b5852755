#include "io/codecs/deflate.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <bit>

#include "base/random.hpp"

namespace facesr {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// zlib's reading of the parts, each compressed alone.
std::string round_trip(const std::vector<Bytes>& parts) {
  std::string stream = "\x78\x01";
  std::size_t length = 0;
  uLong checksum = 1;
  for (const Bytes& part : parts) {
    stream += deflate_blocks(part, &part == &parts.back());
    checksum = adler32_z(checksum, part.data(), part.size());
    length += part.size();
  }
  for (int shift = 24; shift >= 0; shift -= 8) stream += static_cast<char>(checksum >> shift);
  return inflated(stream, length);
}

/// Noise from one value to all of them.
Bytes noise(std::size_t length, Random& random) {
  const float spread = random.log_uniform(0.05F, 300);
  Bytes bytes(length);
  for (std::uint8_t& byte : bytes) byte = std::lround(random.normal(spread));
  return bytes;
}

TEST(Deflate, PartsOfAnyLengthAndKindJoinIntoOneStream) {
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Bytes> parts(1 + random.below(4));
    std::string all;
    for (Bytes& part : parts) {
      part = noise(std::lround(random.log_uniform(1, 5000)), random);
      all.append(part.begin(), part.end());
    }
    ASSERT_TRUE(round_trip(parts) == all) << trial;
  }
}

TEST(Deflate, RareBytesKeepWithinTheLongestCode) {
  // Each pair of values is half as common as the last, so that Huffman's own code has 18 bits.
  Bytes bytes;
  for (unsigned i = 1; i < 1U << 18; ++i) bytes.push_back(2 * std::countr_zero(i / 2) + i % 2);
  EXPECT_TRUE(round_trip({bytes}) == std::string(bytes.begin(), bytes.end()));
}

TEST(Deflate, NoiseCostsItsEntropyAndFlatAreasAlmostNothing) {
  Random random(0);
  Bytes sixteen_values(100'000);
  for (std::uint8_t& byte : sixteen_values) byte = random.below(16);
  EXPECT_LT(deflate_blocks(sixteen_values, true).size(), 51'000U);
  EXPECT_LT(deflate_blocks(Bytes(100'000, 7), true).size(), 1000U);
}

}  // namespace
}  // namespace facesr
