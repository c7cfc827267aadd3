// All that knows oneDNN, in version 2.6 or 3 and with any threading runtime.
#include <dbn/compute/kernel.hpp>

#include <oneapi/dnnl/dnnl.hpp>

#include <array>
#include <map>

#include <dbn/compute/avx2_kernel.hpp>
#include <dbn/compute/buffer.hpp>

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
#include <omp.h>
#elif DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
#include <oneapi/dnnl/dnnl_threadpool.h>
#elif DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_TBB
#include <oneapi/tbb/task_arena.h>
#endif

namespace dbn {
namespace {

using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

// oneDNN splits its work by the threads that it sees, both when a primitive is made and when it
// runs. The host program's setting is put back.
template <class Work>
void on_one_thread(const Work& work) {
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
  struct Restore {
    int threads = omp_get_max_threads();
    ~Restore() { omp_set_num_threads(threads); }
  } const restore;
  omp_set_num_threads(1);
  work();
#elif DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_THREADPOOL
  struct Restore {
    int threads = 1;
    ~Restore() { dnnl_threadpool_interop_set_max_concurrency(threads); }
  } restore;
  dnnl_threadpool_interop_get_max_concurrency(&restore.threads);
  dnnl_threadpool_interop_set_max_concurrency(1);
  work();
#elif DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_TBB
  thread_local tbb::task_arena alone(1);
  alone.execute(work);
#else
  work();
#endif
}

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

// The optimiser writes packed panels itself, so their layout is named here and not left to oneDNN.
// is_native() makes sure that a fast kernel takes it.
Tag panel_layout(const KernelShape& shape) {
  constexpr std::array row_pairs{Tag::BA16a16b2a, Tag::BA16a32b2a, Tag::BA16a48b2a,
                                 Tag::BA16a64b2a};
  constexpr std::array row_quads{Tag::BA16a16b4a, Tag::BA16a32b4a, Tag::BA16a48b4a,
                                 Tag::BA16a64b4a};
  if (shape.precision == Precision::f32) return Tag::ab;
  return (shape.precision == Precision::bf16 ? row_pairs : row_quads).at(shape.columns / 16 - 1);
}

dnnl::matmul::primitive_desc describe(const KernelShape& shape) {
  const Type type = shape.precision == Precision::bf16 ? Type::bf16 : Type::f32;
  const bool whole = shape.precision == Precision::int8;
  const dnnl::memory::desc left({shape.rows, shape.depth}, whole ? Type::u8 : type, Tag::ab);
  const dnnl::memory::desc panel({shape.depth, shape.columns}, whole ? Type::s8 : type,
                                 panel_layout(shape));
  const dnnl::memory::desc out({shape.rows, shape.columns}, Type::f32, Tag::ab);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // the only thread-safe mode
  if (shape.accumulate) {
    dnnl::post_ops sum;
    sum.append_sum();
    attributes.set_post_ops(sum);
  }
  dnnl::matmul::primitive_desc description;
  on_one_thread([&] {
#if DNNL_VERSION_MAJOR >= 3
    description = {engine(), left, panel, out, attributes};
#else
    description = {dnnl::matmul::desc(left, panel, out), attributes, engine()};
#endif
  });
  return description;
}

// Each thread has its own, since the operands are bound to it. oneDNN shares the generated code.
class Kernel {
 public:
  explicit Kernel(const dnnl::matmul::primitive_desc& description)
      : left_(description.src_desc(), engine(), nullptr),
        panel_(description.weights_desc(), engine(), nullptr),
        out_(description.dst_desc(), engine(), nullptr),
        scratchpad_(description.scratchpad_desc(), engine(), nullptr),
        scratch_floats_(divide_up(description.scratchpad_desc().get_size(), sizeof(float))) {
    on_one_thread([&] { primitive_ = dnnl::matmul(description); });
  }

  void run(const dnnl::stream& stream, const void* left, const void* panel, float* out) const {
    const ScratchTile scratch({.rows = 1, .stride = scratch_floats_});
    left_.set_data_handle(const_cast<void*>(left));
    panel_.set_data_handle(const_cast<void*>(panel));
    out_.set_data_handle(out);
    if (scratch_floats_ > 0) scratchpad_.set_data_handle(scratch.data);
    const std::array<dnnl_exec_arg_t, 4> arguments{{{DNNL_ARG_SRC, left_.get()},
                                                    {DNNL_ARG_WEIGHTS, panel_.get()},
                                                    {DNNL_ARG_DST, out_.get()},
                                                    {DNNL_ARG_SCRATCHPAD, scratchpad_.get()}}};
    on_one_thread([&] {
      dnnl::error::wrap_c_api(dnnl_primitive_execute(primitive_.get(), stream.get(),
                                                     arguments.size(), arguments.data()),
                              "a matrix product failed");
    });
  }

 private:
  dnnl::matmul primitive_;
  dnnl::memory left_, panel_, out_, scratchpad_;
  Index scratch_floats_;
};

bool may_use(dnnl::cpu_isa instructions) {
  const auto wanted = static_cast<unsigned>(instructions);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

bool has_fast_kernel(Precision precision, dnnl::cpu_isa instructions) {
  return may_use(instructions) &&
         kernel_name({precision, 100, panel_width, 256}).starts_with("brg");
}

// With AVX-512 and no VNNI, f32 is as fast as that kernel.
bool takes_avx2_kernel(Precision precision) {
  static const bool stops_at_avx2 =
      may_use(dnnl::cpu_isa::avx2) && !may_use(dnnl::cpu_isa::avx512_core);
  return precision == Precision::int8 && stops_at_avx2;
}

}  // namespace

void run_kernel(const KernelShape& shape, const void* left, const void* panel, float* out) {
  if (takes_avx2_kernel(shape.precision)) return run_avx2_kernel(shape, left, panel, out);
  constexpr std::size_t most_kernels = 512;
  thread_local struct {
    dnnl::stream stream{engine()};
    std::map<KernelShape, Kernel> kernels;
  } cache;
  auto found = cache.kernels.find(shape);
  if (found == cache.kernels.end()) {
    if (cache.kernels.size() == most_kernels) cache.kernels.clear();
    found = cache.kernels.emplace(shape, describe(shape)).first;
  }
  found->second.run(cache.stream, left, panel, out);
}

std::string kernel_name(const KernelShape& shape) {
  return takes_avx2_kernel(shape.precision) ? "dbn:avx2" : describe(shape).impl_info_str();
}

float left_levels() { return takes_avx2_kernel(Precision::int8) ? 127 : 255; }

bool is_native(Precision precision) {
  if (precision == Precision::f32 || takes_avx2_kernel(precision)) return true;
  // Elsewhere bf16 is missing, or emulated and slower than f32; and oneDNN's int8 saturates.
  static const bool has_bf16 = has_fast_kernel(Precision::bf16, dnnl::cpu_isa::avx512_core_bf16);
  static const bool has_int8 = has_fast_kernel(Precision::int8, dnnl::cpu_isa::avx512_core_vnni);
  return precision == Precision::bf16 ? has_bf16 : has_int8;
}

}  // namespace dbn
