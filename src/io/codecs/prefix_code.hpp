#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The bit stream and Huffman codes of lossless WebP (RFC 9649).
namespace facesr {

/// Packs bits from the lowest of each byte.
class BitWriter {
 public:
  /// Up to 32 bits.
  void put(std::uint32_t bits, int count) {
    pending_ |= std::uint64_t{bits} << pending_count_;
    pending_count_ += count;
    if (pending_count_ < 32) return;
    words_.push_back(static_cast<std::uint32_t>(pending_));
    pending_ >>= 32;
    pending_count_ -= 32;
  }
  void append(const BitWriter& other);

  /// Of those not yet taken.
  std::uint64_t bit_count() const { return 32 * words_.size() + pending_count_; }
  /// Removes most of the bits so far; or with `all`, every one, padded to a byte.
  std::string take_bytes(bool all);

 private:
  std::vector<std::uint32_t> words_;
  std::uint64_t pending_ = 0;
  int pending_count_ = 0;
};

class PrefixCode {
 public:
  /// The code for symbols that occur this often. If only one does, it takes no bits.
  explicit PrefixCode(const std::vector<std::uint64_t>& counts);

  /// Writes the code itself, for the decoder.
  void describe(BitWriter& out) const;
  void put(int symbol, BitWriter& out) const { out.put(bits_[symbol], lengths_[symbol]); }
  /// The bits that all the counted symbols take.
  std::uint64_t total_bits() const { return total_bits_; }

 private:
  std::vector<std::uint16_t> bits_;
  std::vector<std::uint8_t> lengths_;
  std::uint64_t total_bits_ = 0;
  int commonest_;
};

}  // namespace facesr
