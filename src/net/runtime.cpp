#include "net/runtime.hpp"

#include <list>

#include "base/context_pool.hpp"
#include "base/workers.hpp"
#include "net/program.hpp"

namespace facesr {

/// What one thread needs to run the network, with the programs for the sizes that it saw last.
class NetRunner {
 public:
  Program& program_for(Size size, const Architecture& architecture, Weights& weights) {
    constexpr std::size_t kKeptPrograms = 64;
    const auto found = std::ranges::find(programs_, size, &Program::size);
    if (found == programs_.end()) {
      programs_.emplace_front(architecture, weights, size, workspace_);
      if (programs_.size() > kKeptPrograms) programs_.pop_back();
    } else {
      programs_.splice(programs_.begin(), programs_, found);
    }
    return programs_.front();
  }

 private:
  Workspace workspace_;
  std::list<Program> programs_;
};

namespace {

void write_input(const Planes& low, Size padded, float* out) {
  const Size size = size_of(low[0]);
  for (int y = 0; y < padded.height; ++y) {
    for (int x = 0; x < padded.width; ++x) {
      for (std::size_t c = 0; c < 3; ++c) {
        const float value =
            low[low.size() == 3 ? c : 0](std::min(y, size.height - 1), std::min(x, size.width - 1));
        *out++ = (value - Architecture::kMidGrey) / Architecture::kInputUnit;
      }
    }
  }
}

/// Adds the blocks of `scale` x `scale` to the planes. A fixed scale makes their rows one vector.
template <int kScale>
void add_blocks(const float* blocks, int row_length, int scale, const Plane& gain, Planes& high) {
  using Row = Eigen::Array<float, 1, kScale>;
  const std::ptrdiff_t block = scale * scale;
  const bool grey = high.size() == 1;
  for (int y = 0; y < height_of(high[0]); ++y) {
    for (int c = 0; c < 3; ++c) {
      const float unit = Architecture::kDetailUnit * (grey ? kLumaWeights[c] : 1);
      const float* in = blocks + (3 * (y / scale) * row_length + c) * block + y % scale * scale;
      float* out = &high[grey ? 0 : c](y, 0);
      for (const float weight : gain.row(y / scale)) {
        Row::Map(out, scale) += unit * weight * Row::Map(in, scale);
        in += 3 * block;
        out += scale;
      }
    }
  }
}

}  // namespace

struct NetRuntime::State {
  State(const Architecture& architecture, const ModelFile& model) : weights(architecture, model) {}

  Weights weights;
  ContextPool<NetRunner> runners;
};

NetRuntime::NetRuntime(Architecture architecture, const ModelFile& model)
    : architecture_(std::move(architecture)),
      state_(std::make_unique<State>(architecture_, model)) {}

NetRuntime::~NetRuntime() = default;

bool NetRuntime::uses_bfloat16() { return feature_type() == dnnl::memory::data_type::bf16; }

void NetRuntime::add_detail(const Planes& low, const Plane& gain, Planes& high) const {
  const OneThreadScope one_thread;
  const Size padded{round_up(width_of(low[0]), kGranule), round_up(height_of(low[0]), kGranule)};
  const auto runner = state_->runners.lend();
  Program& program = runner->program_for(padded, architecture_, state_->weights);
  write_input(low, padded, program.input());
  const float* output = program.run();

  const int scale = architecture_.scale;
  const auto add = scale == 4 ? add_blocks<4> : add_blocks<Eigen::Dynamic>;
  add(output, padded.width, scale, gain, high);
}

}  // namespace facesr
