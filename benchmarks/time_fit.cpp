// Prints the seconds of one whole fit, with degrees of freedom, on data already in memory: time_fit FILE
// FORMULA
#include "base/clock.hpp"
#include "estimate/table_fit.hpp"
#include "stats/distributions.hpp"

int main(int argc, char** argv) {
  using namespace biasgrid;
  if (argc != 3) return 2;
  const FitSpec spec{.formula = Formula(argv[2])};
  const Data data = read_data(argv[1], spec.columns());
  Serial alone;
  std::vector<double> seconds;
  for (const double first = now(); seconds.size() < 3 || now() - first < 2;) {
    const double start = now();
    fit_table(data, data.all_rows(), spec, alone);
    seconds.push_back(now() - start);
  }
  fmt::print("{}\n", median_of(seconds));
}
