// Times one workload through the C++ API. bench/run.py calls it for each cell of its tables:
//   facesr-bench [--benchmark_...] WORKLOAD INPUT METHOD_OR_MODEL THREADS COUNT

#include <benchmark/benchmark.h>

#include <functional>
#include <iostream>

#include "base/random.hpp"
#include "facesr/facesr.hpp"
#include "io/codecs/libvips.hpp"
#include "io/picture_reader.hpp"
#include "jobs/inputs.hpp"
#include "sparse/dictionary.hpp"
#include "unit/literal_patch_pairs.hpp"

namespace facesr {
namespace {

using Work = std::function<void()>;

struct Cell {
  std::vector<Image> pictures;
  std::string method;
  int threads;
  int count;
  /// What the work wrote, if anything.
  std::size_t bytes = 0;

  Upscaler upscaler() const {
    if (!method.ends_with(".safetensors")) return Upscaler({.method = method, .threads = threads});
    return Upscaler({.model = Model::load(method), .threads = threads});
  }
  std::vector<ImageView> views() const { return {pictures.begin(), pictures.end()}; }
};

Work literal_solve(const Cell& cell) {
  Planes lows;
  Planes highs;
  for (const Image& face : cell.pictures) {
    highs.push_back(luma(read_planes(face)));
    lows.push_back(luma(read_planes(degrade(face, "box"))));
  }
  return [lows, highs] {
    benchmark::DoNotOptimize(literal_patch_pairs(lows[0] + 1, lows, highs, 5, 2, 10));
  };
}

/// The same problem as `peers.omp` sets: 1,024 atoms of 30 dimensions, and 3 to a signal.
Work pursuit(const Cell& cell) {
  Random random(0);
  const auto draw = [&](int rows) -> Matrix {
    return Matrix::NullaryExpr(rows, 30, [&] { return random.normal(); });
  };
  return [atoms = Matrix(draw(1024).rowwise().normalized()), signals = draw(cell.count)] {
    benchmark::DoNotOptimize(encode(signals, atoms, pursuit_coder(3), Workers()));
  };
}

/// By our own writer, or by libvips with the options in place of a method.
Work png_encoding(Cell& cell) {
  return [&] {
    cell.bytes = 0;
    const Sink count = [&](std::string_view bytes) { cell.bytes += bytes.size(); };
    if (cell.method.empty()) return write_png(cell.pictures[0], {}, count, Workers(cell.threads));
    libvips().save(cell.pictures[0], {}, "pngsave_buffer", cell.method, count);
  };
}

Work work_for(std::string_view workload, Cell& cell) {
  if (workload == "png") return png_encoding(cell);
  if (workload == "literal") return literal_solve(cell);
  if (workload == "omp") return pursuit(cell);
  if (workload == "detect") return [&] { detect_faces(cell.pictures[0], {cell.threads}); };
  if (workload == "degrade") return [&] { degrade(cell.pictures[0], "camera"); };
  if (workload == "score") return [&] { score(cell.pictures[0], cell.pictures[0]); };
  if (workload == "fuse")
    return [&, fuser = Fuser({cell.method == "prior", cell.threads})] { fuser(cell.views()); };
  if (workload == "crops")
    return [&, upscaler = cell.upscaler()] { upscaler(cell.views(), {.aligned = true}); };
  const Request request{.aligned = workload == "face", .list_faces = false};
  return [&, request, upscaler = cell.upscaler()] { upscaler(cell.pictures[0], request); };
}

}  // namespace
}  // namespace facesr

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 6) {
    std::cerr << "usage: facesr-bench WORKLOAD INPUT METHOD_OR_MODEL THREADS COUNT\n";
    return 2;
  }
  facesr::Cell cell{{}, argv[3], std::stoi(argv[4]), std::stoi(argv[5])};
  for (const facesr::Input& input : facesr::find_inputs({argv[2]}, {}).inputs)
    cell.pictures.push_back(facesr::read_picture(input.path));
  const facesr::Work work = facesr::work_for(argv[1], cell);
  if (cell.count == 1) work();  // Short workloads are timed warm.
  benchmark::RegisterBenchmark(argv[1],
                               [&](benchmark::State& state) {
                                 while (state.KeepRunning()) work();
                                 state.counters["bytes"] = static_cast<double>(cell.bytes);
                               })
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
}
