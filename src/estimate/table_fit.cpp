#include "estimate/table_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "estimate/columns.hpp"
#include "estimate/model_data.hpp"
#include "stats/distributions.hpp"

namespace biasgrid {
namespace {

std::string flag_of(const Regression& fit, size_t coefficient) {
  if (fit.coefficients[coefficient].aliased) return "aliased";
  std::vector<std::string> flags;
  if (fit.separated) flags.emplace_back("separation");
  if (fit.perfect) flags.emplace_back("perfect_fit");
  if (!fit.perfect && std::isnan(fit.coefficients[coefficient].std_error))
    flags.emplace_back("error_not_identified");
  if (!fit.converged) flags.emplace_back("not_converged");
  return join(flags, " ");
}

Table variance_table(const Regression& fit) {
  Table table{.name = "variances"};
  for (const auto& each : fit.variances) {
    table.add_row({{"group", each.group},
                   {"term", each.term},
                   {"with_term", each.other_term},
                   {"variance", each.variance},
                   {"std_dev", each.deviation},
                   {"correlation", each.correlation}});
  }
  return table;
}

Table effect_table(const Regression& fit) {
  Table table{"effects",
              {text_column("group"), text_column("level"), text_column("term"), number_column("effect")}};
  for (const auto& each : fit.effects) {
    table.columns[0].add_text(each.group);
    table.columns[1].add_text(each.level);
    table.columns[2].add_text(each.term);
    table.columns[3].numbers.push_back(each.effect);
  }
  return table;
}

/// One group's model, which can be fitted again to any resample of its clusters.
class GroupFit final : public Statistics {
 public:
  GroupFit(const Data& data, const Rows& every_row, const FitSpec& spec)
      : spec_(spec),
        sample_{complete_rows(data, every_row, names_of(spec.columns()), false)},
        frame_(make_frame(spec.formula, data, every_row, sample_.rows, spec.references)) {
    check_response(data);
    has_cluster_effects_ =
        spec.errors == ErrorKind::cluster &&
        std::ranges::any_of(spec.formula.fixed.terms, [&](const Formula::Term& term) {
          const auto& [column, transform, label] = spec.formula.predictors[term[0]];
          return term.size() == 1 && column == spec.cluster &&
                 (transform == Formula::Transform::factor || data.table[column].type == Column::Type::text);
        });
    if (spec.cluster || (spec.bootstrap.replicates > 0 && !is_mixed())) {
      clustering_.emplace(data, sample_.rows, spec.cluster, spec.strata);
    } else if (spec.bootstrap.replicates > 0) {
      clustering_.emplace(outermost_groups());
    }
    fit_ = fit(sample_, clustering_ ? clustering_->of_row : std::span<const uint32_t>(), true, true);
    if (spec.bootstrap.replicates == 0) return;
    if (spec.bootstrap.method == IntervalMethod::bca && units().size() > 20'000)
      bad_input("BCa refits once for each row or cluster, and the limit is 20,000");
    frame_.set_clusters(sample_, clustering_->of_row);
    members_.resize(units().size());
    for (size_t i = 0; i < sample_.rows.size(); ++i)
      members_[clustering_->of_row[i]].push_back(sample_.rows[i]);
  }

  [[nodiscard]] const Units& units() const override { return clustering_->units; }
  [[nodiscard]] size_t count() const override { return frame_.fixed().size(); }

  void evaluate(std::span<const double> weights, bool with_errors,
                std::span<Evaluation> results) const override {
    for (size_t row = 0; row * count() < results.size(); ++row) {
      Sample drawn;
      uint32_t copy = 0;
      for (size_t unit = 0; unit < members_.size(); ++unit) {
        for (auto left = std::llround(weights[(row * members_.size()) + unit]); left > 0; --left, ++copy) {
          drawn.rows.insert(drawn.rows.end(), members_[unit].begin(), members_[unit].end());
          drawn.copies.resize(drawn.rows.size(), copy);
        }
      }
      refit(drawn, with_errors, results.subspan(row * count(), count()));
    }
  }

  [[nodiscard]] Tables tables(const std::vector<BootstrapSummary>& summaries) const {
    Tables tables{{.name = "coefficients"}};
    for (size_t i = 0; i < count(); ++i) {
      const Coefficient& coefficient = fit_.coefficients[i];
      Row row = Row{{"term", frame_.fixed().names()[i]}} +
                coefficient_columns(coefficient, spec_.bootstrap.level) +
                Row{{"n", sample_.rows.size()}, {"flag", flag_of(fit_, i)}};
      if (is_mixed())
        row = row + Row{{"criterion", fit_.criterion},
                        {"converged", fit_.converged ? "true" : "false"},
                        {"singular", fit_.singular ? "true" : "false"}};
      if (!summaries.empty()) {
        row = row + bootstrap_columns(summaries[i], units().count()) +
              Row{{"boot_se", summaries[i].std_error},
                  {"mc_error_low", summaries[i].low_error},
                  {"mc_error_high", summaries[i].high_error}};
      }
      tables[0].add_row(row);
    }
    if (is_mixed()) {
      tables.push_back(variance_table(fit_));
      tables.push_back(effect_table(fit_));
    }
    if (spec_.bootstrap.keep_replicates) tables.push_back(replicate_table(summaries));
    return tables;
  }

 private:
  [[nodiscard]] bool is_mixed() const { return !frame_.groupings().empty(); }

  void check_response(const Data& data) const {
    const std::string& name = spec_.formula.predictors[0].label;
    const auto& levels = frame_.response_levels();
    if (!levels.empty() && (!spec_.binomial || levels.size() != 2)) {
      bad_input("the response {} has {} levels such as '{}', but must be {}", name, levels.size(), levels[0],
                spec_.binomial ? "0 and 1, or have two levels" : "a number");
    }
    for (size_t i = 0; i < sample_.rows.size() && spec_.binomial; ++i) {
      const double y = frame_.response(sample_.rows[i]);
      if (y != 0 && y != 1)
        bad_input("the response {} is {} at {}, but a binomial one must be 0 or 1", name, y,
                  data.describe_rows({&sample_.rows[i], 1}));
    }
  }

  std::vector<uint32_t> outermost_groups() {
    for (const auto& grouping : frame_.groupings()) {
      auto codes = frame_.codes(grouping, sample_).of_row;
      frame_.set_clusters(sample_, codes);
      if (std::ranges::all_of(frame_.groupings(), &ModelFrame::Grouping::inside_clusters)) return codes;
    }
    bad_input("the groups are crossed, so name the one to resample as the cluster");
  }

  [[nodiscard]] Regression fit(const Sample& sample, std::span<const uint32_t> clusters, bool with_errors,
                               bool details) const {
    const RegressionOptions options{with_errors ? spec_.errors : ErrorKind::classical, clusters,
                                    spec_.maximum_likelihood, details};
    if (is_mixed()) return fit_mixed(frame_, sample, options);
    if (spec_.binomial) return fit_logistic(frame_, sample, options);
    Regression fitted = fit_least_squares(frame_, sample, options);
    if (!has_cluster_effects_ || !with_errors) return fitted;
    // The clusters' own effects do not count in the p of (n - 1) / (n - p), as in fixest and reghdfe.
    const auto left = static_cast<double>(
        std::ssize(sample.rows) - std::ranges::count(fitted.coefficients, false, &Coefficient::aliased));
    for (auto& each : fitted.coefficients)
      each.std_error *= std::sqrt(left / (left + static_cast<double>(units().size()) - 1));
    return fitted;
  }

  /// A resample that cannot be fitted, or that lacks a level and so changes what the terms mean, is
  /// undefined.
  void refit(const Sample& drawn, bool with_errors, std::span<Evaluation> results) const {
    std::ranges::fill(results, Evaluation());
    try {
      const Regression again = fit(drawn, drawn.copies, with_errors, false);
      if (!again.converged || !std::ranges::equal(again.coefficients, fit_.coefficients, {},
                                                  &Coefficient::aliased, &Coefficient::aliased))
        return;
      for (size_t i = 0; i < results.size(); ++i)
        results[i] = {again.coefficients[i].estimate, again.coefficients[i].std_error};
    } catch (const Error& error) {
      if (error.status() != ExitStatus::bad_input) throw;
    }
  }

  const FitSpec& spec_;
  Sample sample_;
  ModelFrame frame_;
  std::optional<Clustering> clustering_;
  std::vector<Rows> members_;
  bool has_cluster_effects_ = false;
  Regression fit_;
};

/// The family is every term but the intercepts, over all groups.
void add_adjusted_p_values(Table& coefficients, FitSpec::Adjustment adjustment) {
  std::vector<double> p_values = coefficients["p_value"].numbers;
  for (size_t row = 0; row < p_values.size(); ++row) {
    if (coefficients["term"].text(row) == "(Intercept)") p_values[row] = missing;
  }
  coefficients.columns.emplace_back(number_column("p_adjusted")).numbers =
      adjustment == FitSpec::Adjustment::holm ? holm(p_values) : benjamini_hochberg(p_values);
}

/// R would give such groups the same terms with another meaning.
void check_references(const Data& data, const std::vector<RowGroup>& groups, const FitSpec& spec) {
  for (const auto& term : spec.formula.fixed.terms) {
    for (const size_t predictor : term) {
      const auto& [name, transform, label] = spec.formula.predictors[predictor];
      const Column& column = data.table[name];
      if (spec.references.contains(name) ||
          (column.type != Column::Type::text && transform != Formula::Transform::factor))
        continue;
      Dictionary firsts;
      for (const auto& group : groups) {
        Rows rows = group.rows;
        std::erase_if(rows, [&](uint32_t row) {
          return is_missing(column, row) || is_missing(data.table[spec.formula.predictors[0].column], row);
        });
        if (!rows.empty()) firsts.add(Levels(column, rows).names()[0]);
      }
      if (firsts.size() > 1)
        bad_input(
            "the groups would have different reference levels of {} ({}); choose one that all have as the "
            "reference",
            name, join(firsts.texts(), ", "));
    }
  }
}

void warn_of_aliases(const Table& coefficients) {
  Dictionary terms;
  for (size_t row = 0; row < coefficients.rows(); ++row) {
    if (coefficients["flag"].text(row) == "aliased") terms.add(coefficients["term"].text(row));
  }
  if (terms.size() > 0)
    warn("aliased with earlier columns, and so not estimated: {}", join(terms.texts(), ", "));
}

}  // namespace

WantedColumns FitSpec::columns() const {
  WantedColumns wanted = columns_of(formula);
  Wanted& response = wanted[formula.predictors[0].column];
  if (!binomial) response = Wanted::number;
  for (const auto& name : by) wanted.emplace(name, Wanted::text);
  for (const auto& name : {cluster, strata}) {
    if (name) wanted.emplace(*name, Wanted::text);
  }
  return wanted;
}

void FitSpec::check() const {
  const bool mixed = !formula.random.empty();
  if (mixed && binomial) bad_input("a binomial model cannot have random effects; give it a cluster instead");
  if (mixed && errors != ErrorKind::classical)
    bad_input("a mixed model has its own errors; its cluster is only for a bootstrap");
  if (!mixed && maximum_likelihood && !binomial)
    bad_input("maximum likelihood is an option of mixed models, and this formula has no random effect");
  if (errors == ErrorKind::cluster && !cluster) bad_input("cluster-robust errors need a cluster");
  if (strata && (bootstrap.replicates == 0 || (mixed && !cluster)))
    bad_input("strata are for a bootstrap, which in a mixed model then needs a cluster");
  const auto used = names_of(columns_of(formula));
  for (const auto& [column, level] : references) {
    if (!position_of(used, column))
      bad_input("the reference's column '{}' is not in the formula{}", column, suggest(column, used));
  }
}

Table fit_rows(const Data& data, const Rows& rows, const FitSpec& spec) {
  return std::move(GroupFit(data, rows, spec).tables({})[0]);
}

Tables fit_table(const Data& data, const Rows& rows, const FitSpec& spec, Parallel& parallel) {
  std::vector<RowGroup> groups;
  parallel.together([&] {
    complete_rows(data, rows, names_of(spec.columns()));
    groups = group_rows(data.table, complete_rows(data, rows, spec.by, false), spec.by);
    if (groups.size() > 1) check_references(data, groups, spec);
  });
  Tables tables = analyze_groups(groups, parallel, [&](const RowGroup& group, Parallel& ranks) {
    std::optional<GroupFit> fit;
    const bool resamples = spec.bootstrap.replicates > 0;
    ranks.together([&] {
      if (resamples || ranks.is_root()) fit.emplace(data, group.rows, spec);
    });
    const auto summaries =
        resamples ? bootstrap(*fit, spec.bootstrap, ranks) : std::vector<BootstrapSummary>();
    return ranks.is_root() ? fit->tables(summaries) : Tables();
  });
  if (!parallel.is_root()) return tables;
  if (spec.adjustment != FitSpec::Adjustment::none) add_adjusted_p_values(tables[0], spec.adjustment);
  warn_of_aliases(tables[0]);
  return tables;
}

}  // namespace biasgrid
