#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// The bit stream and Huffman codes that deflate (RFC 1951) and lossless WebP (RFC 9649) share.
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
  void pad_to_byte() { put(0, -pending_count_ & 7); }

  /// Of those not yet taken.
  std::uint64_t bit_count() const { return 32 * words_.size() + pending_count_; }
  /// Removes most of the bits so far; or with `all`, every one, padded to a byte.
  std::string take_bytes(bool all);

 private:
  friend class PrefixCode;

  std::vector<std::uint32_t> words_;
  std::uint64_t pending_ = 0;
  int pending_count_ = 0;
};

class PrefixCode {
 public:
  /// The code for symbols that occur this often. If only one does, it takes no bits.
  explicit PrefixCode(const std::vector<std::uint64_t>& counts);

  /// Writes the code itself, as WebP has it.
  void describe(BitWriter& out) const;
  /// The lengths have a code of their own, whose lengths come first, in this `order`. Ours gives 0
  /// to 15 four bits each, and has no repeats.
  static void describe_code_of_lengths(std::span<const int> order, BitWriter& out);
  void put_lengths(BitWriter& out) const;
  void put(int symbol, BitWriter& out) const { out.put(bits_[symbol], lengths_[symbol]); }
  void put_each(std::span<const std::uint8_t> symbols, BitWriter& out) const;
  /// The bits that all the counted symbols take.
  std::uint64_t total_bits() const { return total_bits_; }

 private:
  std::vector<std::uint16_t> bits_;
  std::vector<std::uint8_t> lengths_;
  std::uint64_t total_bits_ = 0;
  int commonest_;
};

}  // namespace facesr
