#include "net/runtime.hpp"

#include <list>

#include "base/context_pool.hpp"
#include "base/workers.hpp"
#include "net/program.hpp"

namespace facesr {

/// What one thread needs to run the graphs, with the programs that it used last.
class NetRunner {
 public:
  Program& program_for(const Graph& graph, Size size, Weights& weights) {
    constexpr std::size_t kKeptPrograms = 64;
    const auto found = std::ranges::find_if(
        programs_, [&](const Program& program) { return program.serves(graph, size); });
    if (found == programs_.end()) {
      programs_.emplace_front(graph, weights, size, workspace_);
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

struct NetRuntime::State {
  State(std::vector<Graph> all, const ModelFile& model)
      : graphs(std::move(all)), weights(graphs, model) {}

  std::vector<Graph> graphs;
  Weights weights;
  ContextPool<NetRunner> runners;
};

NetRuntime::NetRuntime(std::vector<Graph> graphs, const ModelFile& model)
    : state_(std::make_unique<State>(std::move(graphs), model)) {}

NetRuntime::~NetRuntime() = default;

bool NetRuntime::uses_bfloat16() { return feature_type() == dnnl::memory::data_type::bf16; }

void NetRuntime::run(int graph, Size size, const std::function<void(Maps)>& fill,
                     const std::function<void(Maps)>& take) const {
  const OneThreadScope one_thread;
  const auto runner = state_->runners.lend();
  Program& program = runner->program_for(state_->graphs[graph], size, state_->weights);
  fill(program.inputs());
  take(program.run());
}

}  // namespace facesr
