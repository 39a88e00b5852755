// Enlarges a binary PPM with no comments: enlarge < photo.ppm > photo_4x.ppm

#include <facesr/facesr.hpp>
#include <iostream>
#include <vector>

int main() try {
  std::string magic;
  facesr::Size size;
  int white = 0;
  (std::cin >> magic >> size.width >> size.height >> white).ignore();
  std::vector<char> pixels(std::size_t{3} * size.width * size.height);
  std::cin.read(pixels.data(), std::ssize(pixels));

  const facesr::Upscaler upscaler({.method = "net"});
  const facesr::Result result = upscaler(facesr::ImageView(pixels.data(), size, 3));

  for (const facesr::Face& face : result.faces) {
    std::cerr << face.box.width << " pixels wide: " << to_string(face.status) << '\n';
  }
  const facesr::Image& image = result.image;
  std::cout << "P6\n" << image.width() << ' ' << image.height() << "\n255\n";
  std::cout.write(reinterpret_cast<const char*>(image.data()),
                  static_cast<std::streamsize>(image.byte_count()));
} catch (const facesr::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
