#include "stats/blas.hpp"

#include <cblas.h>

#include "base/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name.
extern "C" void dpotrf_(const char* triangle, const blasint* size, double* matrix, const blasint* stride,
                        blasint* info, size_t triangle_length);

namespace biasgrid {

void use_one_blas_thread() { [[maybe_unused]] static const bool done = (openblas_set_num_threads(1), true); }

void add_product_with_transposed(std::span<const double> left, std::span<const double> right, size_t inner,
                                 std::span<double> result) {
  use_one_blas_thread();
  const auto depth = narrow<blasint>(inner);
  const auto rows = narrow<blasint>(left.size() / inner);
  const auto columns = narrow<blasint>(right.size() / inner);
  if (rows == 1 && columns == 1) {
    result[0] += cblas_ddot(depth, left.data(), 1, right.data(), 1);
  } else if (rows == 1) {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, columns, depth, 1, right.data(), depth, left.data(), 1, 1,
                result.data(), 1);
  } else {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, columns, depth, 1, left.data(), depth,
                right.data(), depth, 1, result.data(), columns);
  }
}

bool cholesky_in_place(std::span<double> matrix, ptrdiff_t size) {
  use_one_blas_thread();
  const auto order = narrow<blasint>(size);
  blasint info = 0;
  dpotrf_("L", &order, matrix.data(), &order, &info, 1);
  return info == 0;
}

}  // namespace biasgrid
