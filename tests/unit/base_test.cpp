#include <hwy/targets.h>

#include <atomic>
#include <filesystem>
#include <latch>
#include <thread>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/sha256.hpp"
#include "base/simd.hpp"
#include "base/stream.hpp"
#include "base/workers.hpp"
#include "fixtures.hpp"

namespace facesr {

TEST(Workers, NestedLoopsVisitEachIndexOnceWithinTheBudget) {
  const Workers workers(3);
  std::vector<std::atomic<int>> visits(400);
  std::atomic<int> running = 0;
  workers.for_each(20, [&](int outer) {
    workers.for_each(20, [&](int inner) {
      EXPECT_LE(++running, 4);  // One more while a waiting thread takes back its share.
      ++visits[outer * 20 + inner];
      --running;
    });
  });
  for (const auto& count : visits) EXPECT_EQ(count, 1);
}

TEST(Workers, ThreadsThatTakeTurnsShareOneBudget) {
  const Workers workers = Workers::for_turns(1);
  std::atomic<int> running = 0;
  std::atomic<bool> guest_was_served = false;
  std::latch loop_began(1);
  const std::jthread guest([&] {
    loop_began.wait();
    const Workers::Turn turn(workers);
    EXPECT_EQ(running, 0);
    guest_was_served = true;
  });
  const Workers::Turn turn(workers);
  loop_began.count_down();
  // It ends only if the loops make room for the guest.
  while (!guest_was_served) {
    workers.for_each(4, [&](int) {
      EXPECT_EQ(++running, 1);
      std::this_thread::yield();
      --running;
    });
  }
}

TEST(Workers, AnExceptionReachesTheCaller) {
  const auto loop = [] {
    Workers(4).for_each(100, [](int i) {
      if (i == 37) fail(ErrorCode::file, "at {}", i);
    });
  };
  EXPECT_THAT(loop, fails_with(ErrorCode::file, "at 37"));
}

TEST(Workers, ProgressCanCancel) {
  int done = 0;
  const Workers workers(1, [](std::string_view, double fraction) { return fraction < 0.5; });
  EXPECT_THAT([&] { workers.for_each("stage", 10, [&](int) { ++done; }); },
              fails_with(ErrorCode::cancelled, ""));
  EXPECT_EQ(done, 5);
}

TEST(Stream, WritesInOrderWhateverOrderTheWorkEndsIn) {
  int next = 0;
  std::latch second_done(1);
  std::vector<int> written;
  stream_in_order(
      Workers(3), 3, [&] { return next < 200 ? std::optional(next++) : std::nullopt; },
      [&](int& item) {
        if (item == 0) second_done.wait();
        if (item == 1) second_done.count_down();
        item *= 2;
      },
      [&](int item) { written.push_back(item); });
  ASSERT_EQ(written.size(), 200);
  for (int i = 0; i < 200; ++i) EXPECT_EQ(written[i], 2 * i);
}

TEST(Stream, AFailureInAnyStageEndsIt) {
  for (int failing = 0; failing < 3; ++failing) {
    const auto check = [failing](int stage, int item) {
      if (stage == failing && item == 20) fail(ErrorCode::file, "at {}", item);
    };
    int next = 0;
    int written = 0;
    const auto stream = [&] {
      stream_in_order(
          Workers(4), 4, [&] { return check(0, next), std::optional(next++); },
          [&](int item) { check(1, item); }, [&](int item) { check(2, item), ++written; });
    };
    EXPECT_THAT(stream, fails_with(ErrorCode::file, "at 20"));
    EXPECT_LE(written, 20);
  }
}

TEST(Simd, EveryInstructionSetMatchesPlainArithmetic) {
  Random random(1);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const int length : {1, 3, 4, 13, 32, 77, 144}) {
      const Eigen::Matrix<Eigen::half, -1, -1, Eigen::RowMajor> halves =
          random_matrix(7, length, random).cast<Eigen::half>();
      const Matrix rows = halves.cast<float>();
      const Vector weights = random_matrix(1, 7, random);
      Vector out(length);
      simd::weighted_sum(weights.data(), 7, rows.data(), length, out.data());
      EXPECT_LT((out - weights * rows).norm(), 1e-4);
      out.setZero();
      simd::weighted_sum(weights.data(), 7, reinterpret_cast<const std::uint16_t*>(halves.data()),
                         length, out.data());
      EXPECT_LT((out - weights * rows).norm(), 1e-4);
      simd::add_scaled(-2, rows.data(), length, out.data());
      EXPECT_LT((out - weights * rows + 2 * rows.row(0)).norm(), 1e-4);

      Eigen::Index largest = 0;
      out.cwiseAbs().maxCoeff(&largest);
      EXPECT_EQ(simd::index_of_largest_magnitude(out.data(), length), largest);

      const Matrix pairs = random_matrix(3, 2 * length, random);
      const Plane gates = pairs.rightCols(length);
      const Plane expected = pairs.leftCols(length).array() * gates / (1 + gates.abs());
      Plane gated(3, length);
      simd::gate(pairs.data(), 3, length, gated.data());
      EXPECT_LT(largest_difference(gated, expected), 1e-6);
      Eigen::Array<Eigen::bfloat16, -1, -1, Eigen::RowMajor> rounded(3, length);
      simd::gate(pairs.data(), 3, length, reinterpret_cast<std::uint16_t*>(rounded.data()));
      EXPECT_TRUE(((rounded.cast<float>() - gated).abs() <= gated.abs() / 256).all());

      const Matrix patch = random_matrix(length, length, random);
      Matrix plane = Matrix::Ones(length, length + 2);
      simd::add_patch(patch.data(), length, &plane(0, 1), length + 2);
      plane.middleCols(1, length) -= patch;
      EXPECT_TRUE(plane.isOnes(1e-5F));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Matrix, ProductsMatchEigen) {
  Random random(2);
  const Matrix a = random_matrix(9, 20, random);
  const Matrix b = random_matrix(9, 20, random);
  EXPECT_TRUE(row_products(a.leftCols(5), b.rightCols(5))
                  .isApprox(a.leftCols(5) * b.rightCols(5).transpose()));
  EXPECT_TRUE(column_products(a, b).isApprox(a.transpose() * b));
  EXPECT_TRUE(product(a.leftCols(9), b).isApprox(a.leftCols(9) * b));
}

TEST(Settings, ErrorsNameTheOptionItsValueAndTheRule) {
  const std::vector<OptionSpec> specs{{"patch", OptionSpec::Type::integer, "3", "", 1, 12}};
  EXPECT_EQ(Settings(specs, {}).integer("patch"), 3);
  for (const std::string value : {"13", "2.5", "3x", "", "nan"}) {
    EXPECT_THAT([&] { Settings(specs, {{"patch", value}}); },
                fails_with(ErrorCode::invalid_argument,
                           "patch is '" + value + "', but must be a whole number from 1 to 12"));
  }
  EXPECT_THAT([&] { Settings(specs, {{"rounds", "2"}}); },
              fails_with(ErrorCode::invalid_argument, "no option 'rounds'"));
}

TEST(Sha256, MatchesTheStandardsExample) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(AtomicFile, AppearsOnlyWhenCommittedAndNeverReplacesUnasked) {
  const std::filesystem::path folder =
      testing::TempDir() + "facesr-atomic-" + std::to_string(::getpid());
  {
    const AtomicFile abandoned(folder / "a");
    write_all(abandoned.descriptor(), "partial");
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder));

  AtomicFile late(folder / "a");
  write_file(folder / "a", "first", false);
  EXPECT_THAT([&] { late.commit(false); }, fails_with(ErrorCode::file, "--overwrite"));
  EXPECT_EQ(read_file(folder / "a"), "first");
  write_file(folder / "a", "second", true);
  EXPECT_EQ(read_file(folder / "a"), "second");
  EXPECT_EQ(std::filesystem::remove_all(folder), 2);
}

}  // namespace facesr
