#include "report/evaluation_report.hpp"

#include <fmt/core.h>

#include <numeric>

#include "facesr/facesr.hpp"
#include "image/resample.hpp"
#include "report/html.hpp"

namespace facesr {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// One line for each method, across the pictures.
std::string plot(const Comparison& comparison, std::string_view title, double Score::* measure,
                 int decimals) {
  constexpr std::array kColours{"#6b7280", "#2563eb", "#dc2626", "#16a34a",
                                "#d97706", "#9333ea", "#0891b2", "#be185d"};
  constexpr double kLeft = 56, kRight = 830, kTop = 24, kBottom = 250;
  double low = INFINITY;
  double high = -INFINITY;
  for (const Series& series : comparison.series) {
    for (const Trial& trial : series.trials) {
      if (!std::isfinite(trial.score.*measure)) continue;
      low = std::min(low, trial.score.*measure);
      high = std::max(high, trial.score.*measure);
    }
  }
  if (low > high) return {};
  const auto y_of = [&](double value) {
    return kBottom - (kBottom - kTop) * (value - low) / (high - low + 1e-9);
  };
  const auto count = static_cast<double>(comparison.names.size());

  std::string svg = fmt::format(
      R"(<text y="12" font-weight="600">{}</text><text x="{}" y="274" text-anchor="middle">Pictures 1 to {}</text>)",
      title, (kLeft + kRight) / 2, count);
  for (int tick = 0; tick <= 4; ++tick) {
    const double value = low + (high - low) * tick / 4;
    svg += fmt::format(
        R"(<path d="M{0} {1:.1f}H{2}" class="grid"/><text y="{1:.1f}" dy="4">{3:.{4}f}</text>)",
        kLeft, y_of(value), kRight, value, decimals);
  }
  int row = 0;
  for (const Series& series : comparison.series) {
    std::string points;
    double position = 0.5;
    for (const Trial& trial : series.trials) {
      const double x = kLeft + (kRight - kLeft) * position++ / count;
      if (std::isfinite(trial.score.*measure))
        points += fmt::format("{:.1f},{:.1f} ", x, y_of(trial.score.*measure));
    }
    svg += fmt::format(
        R"(<polyline fill="none" stroke="{0}" stroke-width="1.5" stroke-linecap="round" points="{1}"/><text x="{2}" y="{3}" fill="{0}">{4}</text>)",
        kColours[row % kColours.size()], points, kRight + 12, kTop + 16 * row,
        html::escaped(series.method));
    ++row;
  }
  return fmt::format(R"(<svg viewBox="0 0 1000 284" role="img" aria-label="{}">{}</svg>)"
                     "\n",
                     title, svg);
}

std::string strip(const Comparison& comparison) {
  std::string rows;
  for (std::size_t i = 0; i < comparison.truths.size(); ++i) {
    std::string figures = comparison.lows.empty() ? "" : html::figure(comparison.lows[i], "Input");
    for (const Series& series : comparison.series) {
      const Trial& trial = series.trials[i];
      figures +=
          html::figure(trial.image, fmt::format("{}, {:.2f} dB", series.method, trial.score.psnr));
    }
    rows += fmt::format(R"(<div class="row">{}{}</div>)"
                        "\n",
                        figures,
                        html::figure(comparison.truths[i], "Original: " + comparison.names[i]));
  }
  return rows;
}

/// Red where the weight is above an even share and blue where it is below, by its logarithm.
std::string weight_maps(const Series& series, const Plane& mean_face) {
  std::string figures;
  int round = 0;
  for (const Plane& weights : series.boosting_weights) {
    const Size size = size_of(weights) * 4;
    const Plane face = resize(mean_face, size);
    const Plane tint =
        70 * resize(weights, size, Kernel::nearest).max(1e-3F).log().max(-1.5F).min(1.5F);
    figures += html::figure(
        to_image({face + tint, face - tint.abs() / 2, face - tint}),
        fmt::format("Round {}: {:.2f} to {:.2f}", ++round, weights.minCoeff(), weights.maxCoeff()));
  }
  if (figures.empty()) return {};
  return fmt::format(
      R"(<h2>Weights of {}</h2><p>Over the mean face. 1 is an even share; red is more and blue is less.</p><div class="row">{}</div>)"
      "\n",
      html::escaped(series.method), figures);
}

std::optional<Gain> gain_of(const Comparison& comparison, const Series& series) {
  return &series == &comparison.baseline() ? std::nullopt : series.gain_over(comparison.baseline());
}

std::string gain_text(const Comparison& comparison, const Series& series) {
  const std::optional<Gain> gain = gain_of(comparison, series);
  return gain ? fmt::format("{:+.2f} ± {:.2f}", gain->mean, gain->margin) : "-";
}

std::string time_text(const Series& series) {
  const std::optional<double> time = series.median_milliseconds();
  return time ? fmt::format("{:.3f}", *time) : "-";
}

/// What a reader must know to take the scores rightly, a sentence to a line.
std::string caveats(std::span<const Comparison> comparisons) {
  std::string text;
  if (comparisons[0].series.size() > 1) {
    text = fmt::format("Gains are in dB over {}, with a paired 95% confidence interval.\n",
                       comparisons[0].baseline().method);
  }
  for (const Comparison& comparison : comparisons) {
    if (comparison.enlarged_already > 0) {
      text += fmt::format("{}: {} inputs were enlarged already, and were restored at that size.\n",
                          comparison.degradation, comparison.enlarged_already);
    }
    for (const Series& series : comparison.series) {
      for (const auto& [scale, count] : series.resampled()) {
        text += fmt::format("{}: {} results of {} were resampled from its model's {}x.\n",
                            comparison.degradation, count, series.method, scale);
      }
    }
  }
  return text;
}

}  // namespace

const Series& Comparison::baseline() const {
  const auto bicubic = std::ranges::find(series, "bicubic", &Series::method);
  return bicubic != series.end() ? *bicubic : series[0];
}

Json json_of(const Comparison& comparison, const Series& series) {
  Json line{{"method", series.method},
            {"degradation", comparison.degradation},
            {"protocol", comparison.protocol}};
  line.update(json_of(series.mean_score()));
  const std::optional<double> time = series.median_milliseconds();
  line["milliseconds"] = time ? Json(rounded(*time, 3)) : Json();
  if (const std::optional<Gain> gain = gain_of(comparison, series)) {
    line["gain"] = {
        {"over", comparison.baseline().method},
        {"mean", rounded(gain->mean, 4)},
        {"interval",
         {rounded(gain->mean - gain->margin, 4), rounded(gain->mean + gain->margin, 4)}}};
  }
  if (comparison.enlarged_already > 0) line["enlarged_already"] = comparison.enlarged_already;
  if (const std::vector<double> gains = series.face_gains(); !gains.empty()) {
    line["face_gain"] = {{"faces", gains.size()},
                         {"mean", rounded(mean_of(gains), 3)},
                         {"fifth_percentile", rounded(gains[gains.size() / 20], 3)}};
  }
  for (std::size_t i = 0; i < series.trials.size(); ++i) {
    Json& picture = line["pictures"].emplace_back(Json{{"input", comparison.names[i]}});
    picture.update(json_of(series.trials[i].score));
    if (const auto scale = series.trials[i].resampled_from) picture["resampled_from"] = *scale;
  }
  return line;
}

std::string evaluation_table(std::span<const Comparison> comparisons) {
  std::size_t width = 6;
  for (const Series& series : comparisons[0].series) width = std::max(width, series.method.size());
  const bool photos = !comparisons[0].series[0].face_gains().empty();
  std::string table = fmt::format("{:{}}  {:11}  {:>7}  {:>6}  {:>9}  {:>12}{}\n", "method", width,
                                  "degradation", "PSNR", "SSIM", "ms", "gain",
                                  photos ? "  gain in faces (mean, 5th percentile)" : "");
  for (const Comparison& comparison : comparisons) {
    for (const Series& series : comparison.series) {
      const Score mean = series.mean_score();
      table += fmt::format("{:{}}  {:11}  {:7.2f}  {:6.4f}  {:>9}  {:>12}", series.method, width,
                           comparison.degradation, mean.psnr, mean.ssim, time_text(series),
                           gain_text(comparison, series));
      const std::vector<double> gains = series.face_gains();
      table += gains.empty()
                   ? "\n"
                   : fmt::format("  {:+.2f}  {:+.2f}\n", mean_of(gains), gains[gains.size() / 20]);
    }
  }
  return table +
         fmt::format("Means of {} pictures: {}. Times are medians on one thread.\n",
                     comparisons[0].names.size(), comparisons[0].protocol) +
         caveats(comparisons);
}

std::string evaluation_report(std::span<const Comparison> comparisons, const Plane& mean_face) {
  std::string body = fmt::format("<p>{}</p>\n", html::escaped(caveats(comparisons)));
  for (const Comparison& comparison : comparisons) {
    body += fmt::format(
        "<h2>{}, {} pictures</h2><table><tr><th>Method<th>PSNR (dB)<th>SSIM<th>Time per picture "
        "(ms)<th>Gain",
        html::escaped(comparison.degradation), comparison.names.size());
    for (const Series& series : comparison.series) {
      const Score mean = series.mean_score();
      body +=
          fmt::format("<tr><td>{}<td>{:.2f}<td>{:.4f}<td>{}<td>{}", html::escaped(series.method),
                      mean.psnr, mean.ssim, time_text(series), gain_text(comparison, series));
    }
    body += "</table>\n" + strip(comparison) + plot(comparison, "PSNR (dB)", &Score::psnr, 1) +
            plot(comparison, "SSIM", &Score::ssim, 3);
  }
  for (const Series& series : comparisons[0].series) body += weight_maps(series, mean_face);
  body += html::facts({{"version", version()}, {"protocol", comparisons[0].protocol}});
  return html::page("facesr evaluation", body);
}

}  // namespace facesr
