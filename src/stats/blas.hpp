#pragma once

#include <span>

// OpenBLAS on one thread: splitting a product between threads changes its last bits.
namespace biasgrid {

void use_one_blas_thread();

/// result += left right', where all three are stored by rows, and the rows of both factors have `inner`
/// numbers.
void add_product_with_transposed(std::span<const double> left, std::span<const double> right, size_t inner,
                                 std::span<double> result);

/// The lower Cholesky factor of a square matrix stored by columns. False if it is not positive definite.
bool cholesky_in_place(std::span<double> matrix, ptrdiff_t size);

}  // namespace biasgrid
