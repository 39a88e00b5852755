#include "io/codecs/deflate.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <memory>

#include "base/fail.hpp"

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

}  // namespace

std::string deflate_blocks(std::string_view data, bool last) {
  return deflated(data, last, IGZIP_DEFLATE);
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
