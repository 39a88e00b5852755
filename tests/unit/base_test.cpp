#include <hwy/targets.h>

#include <atomic>
#include <filesystem>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/sha256.hpp"
#include "base/simd.hpp"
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
    EXPECT_THAT(
        [&] {
          Settings(specs, {{"patch", value}});
        },
        fails_with(ErrorCode::invalid_argument,
                   "patch is '" + value + "', but must be a whole number from 1 to 12"));
  }
  EXPECT_THAT(
      [&] {
        Settings(specs, {{"rounds", "2"}});
      },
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
