#include "facesr/model.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "base/files.hpp"
#include "model/limits.hpp"
#include "model/model_file.hpp"

namespace facesr {

struct Model::Contents {
  Contents(std::string own_name, std::string own_bytes, std::string_view built_in = {})
      : name(std::move(own_name)),
        owned(std::move(own_bytes)),
        bytes(built_in.empty() ? owned : built_in),
        file(naming(name, [this] { return ModelFile::parse(bytes); })) {}

  std::string name;
  std::string owned;
  std::string_view bytes;
  ModelFile file;
};

Model Model::load(const std::filesystem::path& path) {
  std::string bytes = naming(path.string(), [&] {
    std::error_code reported_by_read;
    const auto size = std::filesystem::file_size(path, reported_by_read);
    if (!reported_by_read && size > kMaxModelBytes) {
      fail(ErrorCode::bad_model, "this is not a facesr model file: it is over 2 GiB");
    }
    return read_file(path, kMaxModelBytes);
  });
  return Model(std::make_shared<Contents>(path.string(), std::move(bytes)));
}

Model Model::from_bytes(std::string bytes) {
  return Model(std::make_shared<Contents>("the model", std::move(bytes)));
}

Model Model::bundled(std::string_view method) {
  const std::string_view bytes = embedded_file(fmt::format("{}.safetensors", method));
  require(!bytes.empty(),
          "{0} has no bundled model; make one with `facesr train PHOTOS -m {0} -o {0}.safetensors`"
          " and pass it with --model",
          method);
  return Model(std::make_shared<Contents>(fmt::format("the bundled {} model", method), "", bytes));
}

void Model::save(const std::filesystem::path& path, bool overwrite) const {
  write_file(path, bytes(), overwrite);
}

const ModelInfo& Model::info() const { return contents_->file.info(); }
std::string_view Model::bytes() const { return contents_->bytes; }
const ModelFile& Model::file() const { return contents_->file; }
const std::string& Model::name() const { return contents_->name; }

}  // namespace facesr
