#include "io/codecs/deflate.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "base/fail.hpp"
#include "io/codecs/prefix_code.hpp"

namespace facesr {
namespace {

std::string deflated(std::string_view data, bool last, int wrapper) {
  // Both start zeroed: whatever was in them before changes the bytes that ISA-L writes.
  const auto scratch = std::make_unique<std::uint8_t[]>(ISAL_DEF_LVL1_MEDIUM);
  std::string out(data.size() + data.size() / 8 + 1024, 0);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = scratch.get();
  stream->level_buf_size = ISAL_DEF_LVL1_MEDIUM;
  stream->gzip_flag = wrapper;
  stream->flush = last ? NO_FLUSH : FULL_FLUSH;
  stream->end_of_stream = last ? 1 : 0;
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(data.data()));
  stream->avail_in = data.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(out.data());
  stream->avail_out = out.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) fail(ErrorCode::file, "compression failed");
  out.resize(stream->total_out);
  return out;
}

constexpr int kEndOfBlock = 256;

std::vector<std::uint64_t> symbol_counts(std::span<const std::uint8_t> bytes) {
  // Neighbours are often equal, and with one table each would wait for the last.
  constexpr std::size_t kTables = 4;
  std::array<std::array<std::uint32_t, kEndOfBlock>, kTables> tables{};
  for (; bytes.size() >= kTables; bytes = bytes.subspan(kTables)) {
    for (std::size_t i = 0; i < kTables; ++i) ++tables[i][bytes[i]];
  }
  std::vector<std::uint64_t> counts(kEndOfBlock + 1);
  for (const std::uint8_t byte : bytes) ++counts[byte];
  for (const auto& table : tables)
    std::ranges::transform(table, counts, counts.begin(), std::plus());
  counts[kEndOfBlock] = 1;
  return counts;
}

/// One block that has no repeats.
std::string coded_literals(std::span<const std::uint8_t> bytes, const PrefixCode& code, bool last) {
  constexpr std::array kOrder{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  constexpr std::uint32_t kOwnCodes = 2;
  BitWriter out;
  out.put(last ? 1 : 0, 1);
  out.put(kOwnCodes, 2);
  out.put(0, 10);  // The fewest symbols, and one distance.
  PrefixCode::describe_code_of_lengths(kOrder, out);
  code.put_lengths(out);
  out.put(0, 4);  // That distance is never used.
  code.put_each(bytes, out);
  code.put(kEndOfBlock, out);
  if (!last) {
    // An empty stored block.
    out.put(0, 3);
    out.pad_to_byte();
    out.put(0xFFFF'0000, 32);
  }
  return out.take_bytes(true);
}

}  // namespace

std::string deflate_blocks(std::span<const std::uint8_t> bytes, bool last) {
  // What is left of a photograph after filtering has few repeats, and looking for them takes most
  // of the time. Flat areas have many, and show themselves by coding so short.
  constexpr std::uint64_t kFlatBitsInFourBytes = 7;
  const PrefixCode code(symbol_counts(bytes));
  if (4 * code.total_bits() > kFlatBitsInFourBytes * bytes.size())
    return coded_literals(bytes, code, last);
  return deflated({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, last, IGZIP_DEFLATE);
}

std::string zlib_stream(std::string_view data) { return deflated(data, true, IGZIP_ZLIB); }

std::string inflated(std::string_view stream, std::size_t limit) {
  for (std::size_t room = 4 * stream.size() + 1;; room *= 4) {
    std::string out(std::min(room, limit), 0);
    uLongf length = out.size();
    const int status = uncompress(reinterpret_cast<Bytef*>(out.data()), &length,
                                  reinterpret_cast<const Bytef*>(stream.data()), stream.size());
    if (status == Z_OK) return out.substr(0, length);
    if (status != Z_BUF_ERROR || room >= limit) return {};
  }
}

}  // namespace facesr
