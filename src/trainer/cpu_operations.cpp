#include "trainer/cpu_operations.hpp"

#include <torch/csrc/autograd/custom_function.h>

#include "base/simd.hpp"
#include "trainer/winograd_gradient.hpp"

namespace facesr::cpu_operations {
namespace {

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

int extent(const Tensor& tensor, int axis) { return static_cast<int>(tensor.size(axis)); }

TiledMaps maps_of(const Tensor& features) {
  return {.data = features.data_ptr<float>(),
          .size = {extent(features, 2), extent(features, 1)},
          .channels = extent(features, 3),
          .count = extent(features, 0)};
}

/// A row for each index of the other axes.
auto rows_of_last_axis(const Tensor& packed) {
  return Matrix::Map(packed.data_ptr<float>(), packed.numel() / packed.size(-1), packed.size(-1));
}

WinogradConvolution transformed(const Tensor& weight, const Tensor& bias) {
  return {{.name = {}, .inputs = extent(weight, 1), .outputs = extent(weight, 0)},
          weight.contiguous().data_ptr<float>(),
          bias.data_ptr<float>()};
}

Tensor run(const WinogradConvolution& convolution, const Tensor& features, std::int64_t outputs) {
  const TiledMaps in = maps_of(features);
  Tensor result = torch::empty({in.count, in.size.height, in.size.width, outputs});
  const Tensor scratch =
      torch::empty({static_cast<std::int64_t>(WinogradConvolution::scratch_bytes() / 4)});
  convolution.run(in.data, in.size, in.count, result.data_ptr<float>(), scratch.data_ptr<float>());
  return result;
}

struct Winograd : torch::autograd::Function<Winograd> {
  static Tensor forward(AutogradContext* context, const Tensor& features, const Tensor& weight,
                        const Tensor& bias, const c10::intrusive_ptr<Transforms>& transforms) {
    context->save_for_backward({features, weight});
    context->saved_data["transforms"] = c10::IValue::make_capsule(transforms);
    return run(transforms->forward(weight, bias), features, weight.size(0));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor &features = saved[0], &weight = saved[1], gradient = gradients[0].contiguous();
    auto& transforms = static_cast<Transforms&>(*context->saved_data["transforms"].toCapsule());
    const Tensor of_weight = torch::empty(weight.sizes()), of_bias = torch::empty({weight.size(0)});
    winograd_gradient(maps_of(features), maps_of(gradient), of_weight.data_ptr<float>(),
                      of_bias.data_ptr<float>());
    return {features.requires_grad() ? run(transforms.backward(weight), gradient, weight.size(1))
                                     : Tensor(),
            of_weight, of_bias, Tensor()};
  }
};

/// rows * transpose(weight) + bias
struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* context, const Tensor& rows, const Tensor& weight,
                        const Tensor& bias) {
    context->save_for_backward({rows, weight});
    return matrix_product(rows, weight.t()).add_(bias);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = gradients[0].contiguous();
    return {matrix_product(gradient, saved[1]), matrix_product(gradient.t(), saved[0]),
            gradient.sum(0)};
  }
};

struct Gate : torch::autograd::Function<Gate> {
  static Tensor forward(AutogradContext* context, const Tensor& features) {
    context->save_for_backward({features});
    const int width = extent(features, 3) / 2;
    Tensor result = torch::empty({features.size(0), features.size(1), features.size(2), width});
    simd::gate(features.data_ptr<float>(), static_cast<int>(result.numel() / width), width,
               result.data_ptr<float>());
    return result;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const Tensor features = context->get_saved_variables()[0], gradient = gradients[0].contiguous();
    const Tensor result = torch::empty(features.sizes());
    const int width = extent(gradient, 3);
    const float* __restrict in = features.data_ptr<float>();
    const float* __restrict pull = gradient.data_ptr<float>();
    float* __restrict out = result.data_ptr<float>();
    for (const float* end = pull + gradient.numel(); pull < end;
         pull += width, in += 2 * width, out += 2 * width) {
      for (int c = 0; c < width; ++c) {
        const float damping = 1 / (1 + std::abs(in[width + c]));
        out[c] = pull[c] * damping * in[width + c];
        out[width + c] = pull[c] * damping * damping * in[c];
      }
    }
    return {result};
  }
};

/// Zeros are appended to an axis, counted back from the last, up to a multiple of `step`.
Tensor widened(const Tensor& tensor, int axes_after, int step) {
  const int length = extent(tensor, -1 - axes_after);
  if (length % step == 0) return tensor;
  std::vector<std::int64_t> padding(2 * axes_after + 2);
  padding.back() = round_up(length, step) - length;
  return torch::constant_pad_nd(tensor, padding);
}

}  // namespace

const WinogradConvolution& Transforms::forward(const Tensor& weight, const Tensor& bias) {
  const std::lock_guard lock(mutex_);
  std::optional<WinogradConvolution>& known = forward_[weight.size(1)];
  if (!known) known = transformed(weight, bias);
  return *known;
}

const WinogradConvolution& Transforms::backward(const Tensor& weight) {
  const std::lock_guard lock(mutex_);
  if (!backward_) {
    const Tensor turned = weight.flatten(2).flip(2).transpose(0, 1);
    backward_ = transformed(turned, torch::zeros({weight.size(1)}));
  }
  return *backward_;
}

bool can_convolve(const Layer& layer) {
  Layer padded = layer;
  padded.inputs = round_up(layer.inputs, kPanel);
  padded.outputs = round_up(layer.outputs, kPanel);
  return layer.kernel == layer.stride || WinogradConvolution::suits(padded);
}

Tensor convolve(const Layer& layer, const Tensor& features, const Tensor& weight,
                const Tensor& bias, const c10::intrusive_ptr<Transforms>& transforms) {
  if (const int side = layer.kernel; side == layer.stride) {
    const std::int64_t height = features.size(1) / side, width = features.size(2) / side;
    const Tensor cells = features.reshape({-1, side, width, side * layer.inputs})
                             .transpose(1, 2)
                             .reshape({-1, side * side * layer.inputs});
    return Linear::apply(cells, weight.permute({0, 2, 3, 1}).flatten(1), bias)
        .view({-1, height, width, layer.outputs});
  }
  // The gradient of the input is itself a convolution's output.
  const int input_step = layer.inputs > 8 || features.requires_grad() ? kPanel : 8;
  const Tensor result = Winograd::apply(widened(features, 0, input_step).contiguous(),
                                        widened(widened(weight, 2, input_step), 3, kPanel),
                                        widened(bias, 0, kPanel), transforms);
  return layer.outputs % kPanel == 0 ? result : result.narrow(3, 0, layer.outputs);
}

Tensor gate(const Tensor& features) { return Gate::apply(features.contiguous()); }

Tensor matrix_product(const Tensor& a, const Tensor& b) {
  if (!a.is_cpu()) return a.matmul(b);
  if (a.dim() == 3) {
    std::vector<Tensor> products = a.unbind();
    for (int i = 0; i < std::ssize(products); ++i) products[i] = matrix_product(a[i], b[i]);
    return torch::stack(products);
  }
  // libtorch's own product is only as fast as whichever BLAS is installed.
  const auto view = [](const Tensor& packed) { return rows_of_last_axis(packed); };
  auto* result = new Matrix(!a.is_contiguous()
                                ? column_products(view(a.t().contiguous()), view(b.contiguous()))
                            : !b.is_contiguous() ? row_products(view(a), view(b.t().contiguous()))
                                                 : product(view(a), view(b)));
  return torch::from_blob(result->data(), {a.size(0), b.size(1)},
                          [result](void*) { delete result; });
}

}  // namespace facesr::cpu_operations
