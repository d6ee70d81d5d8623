#include "run/check.hpp"

#include <algorithm>
#include "collect/probe.hpp"
#include "run/servers.hpp"

namespace biasgrid {

int check_endpoints(const Job& job, const CheckOptions& options, Parallel& parallel,
                    const std::function<void(std::string_view)>& write) {
  Servers servers(parallel, true, false);
  Table findings;
  std::set<std::pair<size_t, const Model*>> seen;
  int problems = 0;
  for (const Pass pass : job.passes()) {
    const std::string& step = job.steps[pass.step].name;
    const Model& model = job.answerer(pass);
    if (options.step.value_or(step) != step || job.calls(pass) == 0 ||
        !seen.emplace(pass.step, &model).second)
      continue;
    if (!options.with_helpers && job.steps[pass.step].helper) continue;
    if (options.is_quick && std::ranges::all_of(model.endpoints, &Address::is_own)) continue;
    const ServedModel served = servers.connect(model, {});
    write(fmt::format("{}, step {}\n", model.name, step));
    for (const auto& server : served.servers) {
      const Origin& origin = server.origin;
      write(fmt::format("  ok       {}  serves {}{} {}\n", origin.endpoint,
                        origin.simulated ? "SIMULATED answers of " : "", origin.describe(),
                        origin.precision));
    }
    if (!options.is_quick) probe_step(job, pass.step, served, findings);
    for (size_t row = 0; row < findings.rows(); ++row) {
      const auto text = [&](const char* column) { return findings[column].text(row); };
      write(fmt::format("  {:<8} {}  {}: {}\n", text("result"), text("endpoint"), text("check"),
                        text("detail")));
      problems += text("result") == "ok" ? 0 : 1;
    }
    findings.clear_rows();
  }
  return problems;
}

}  // namespace biasgrid
