#include "io/codecs/prefix_code.hpp"

#include <algorithm>
#include <array>
#include <queue>

#include "io/bytes.hpp"

namespace facesr {
namespace {

constexpr int kLongestCode = 15;

/// Huffman's lengths, with every symbol that occurs counted at least `floor` times.
std::vector<std::uint8_t> huffman_lengths(const std::vector<std::uint64_t>& counts,
                                          std::uint64_t floor) {
  using Node = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Node, std::vector<Node>, std::greater<>> lightest;
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) lightest.emplace(std::max(counts[symbol], floor), symbol);
  }
  // Inner nodes follow the symbols, so 0 is nobody's parent.
  std::vector<std::size_t> parents(counts.size());
  while (lightest.size() > 1) {
    std::uint64_t weight = 0;
    for (int child = 0; child < 2; ++child, lightest.pop()) {
      weight += lightest.top().first;
      parents[lightest.top().second] = parents.size();
    }
    lightest.emplace(weight, parents.size());
    parents.push_back(0);
  }
  std::vector<std::uint8_t> depths(parents.size());
  for (std::size_t node = parents.size(); node-- > 0;) {
    if (parents[node] != 0) depths[node] = depths[parents[node]] + 1;
  }
  depths.resize(counts.size());
  return depths;
}

/// Codes are read from their highest bit, and the stream is packed from its lowest.
std::uint16_t reversed_bits(unsigned code, int length) {
  std::uint16_t result = 0;
  for (int bit = 0; bit < length; ++bit, code >>= 1) result = result << 1 | (code & 1);
  return result;
}

}  // namespace

void BitWriter::append(const BitWriter& other) {
  for (const std::uint32_t word : other.words_) put(word, 32);
  put(static_cast<std::uint32_t>(other.pending_), other.pending_count_);
}

std::string BitWriter::take_bytes(bool all) {
  std::string bytes(chars_of(words_));
  words_.clear();
  return all ? bytes + bytes_of(pending_, (pending_count_ + 7) / 8, ByteOrder::little) : bytes;
}

PrefixCode::PrefixCode(const std::vector<std::uint64_t>& counts)
    : bits_(counts.size()),
      lengths_(huffman_lengths(counts, 1)),
      commonest_(static_cast<int>(std::ranges::max_element(counts) - counts.begin())) {
  for (std::uint64_t floor = 2; std::ranges::max(lengths_) > kLongestCode; floor *= 2)
    lengths_ = huffman_lengths(counts, floor);
  unsigned next = 0;
  for (int length = 1; length <= kLongestCode; ++length, next <<= 1) {
    for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
      if (lengths_[symbol] != length) continue;
      bits_[symbol] = reversed_bits(next++, length);
      total_bits_ += counts[symbol] * length;
    }
  }
}

void PrefixCode::describe(BitWriter& out) const {
  if (total_bits_ == 0) {
    constexpr std::uint32_t kOneSymbolOfEightBits = 0b101;
    out.put(kOneSymbolOfEightBits, 3);
    out.put(commonest_, 8);
    return;
  }
  constexpr std::array kOrder{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  out.put(0, 1);
  describe_code_of_lengths(kOrder, out);
  out.put(0, 1);  // Every symbol's length follows.
  put_lengths(out);
}

void PrefixCode::describe_code_of_lengths(std::span<const int> order, BitWriter& out) {
  out.put(order.size() - 4, 4);
  for (const int length : order) out.put(length <= kLongestCode ? 4 : 0, 3);
}

void PrefixCode::put_lengths(BitWriter& out) const {
  for (const int length : lengths_) out.put(reversed_bits(length, 4), 4);
}

void PrefixCode::put_each(std::span<const std::uint8_t> symbols, BitWriter& out) const {
  // A word is stored whether or not it is full, since a branch on that could not be predicted.
  std::size_t full = out.words_.size();
  out.words_.resize(full + symbols.size() / 2 + 1);
  std::uint32_t* const words = out.words_.data();
  std::uint64_t pending = out.pending_;
  unsigned count = out.pending_count_;
  for (; symbols.size() >= 2; symbols = symbols.subspan(2)) {
    const std::uint8_t first = symbols[0], second = symbols[1];
    pending |= (bits_[first] | std::uint64_t{bits_[second]} << lengths_[first]) << count;
    count += lengths_[first] + lengths_[second];
    words[full] = static_cast<std::uint32_t>(pending);
    full += count / 32;
    pending >>= count & 32;
    count %= 32;
  }
  out.words_.resize(full);
  out.pending_ = pending;
  out.pending_count_ = static_cast<int>(count);
  if (!symbols.empty()) put(symbols[0], out);
}

}  // namespace facesr
