#pragma once

#include <optional>
#include <span>

#include <functional>
#include "stats/formula.hpp"

namespace biasgrid {

/// Rows of the data, some perhaps several times.
struct Sample {
  std::vector<uint32_t> rows;
  /// For a resample, which copy of its cluster each row belongs to. Empty otherwise.
  std::vector<uint32_t> copies;
};

/// A formula applied to data. It computes rows of the model matrices on demand, so that a fit needs
/// memory for the data alone. Factors get R's treatment contrasts and R's names.
class ModelFrame {
 public:
  /// The columns of one model matrix.
  class Matrix {
   public:
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] size_t size() const { return names_.size(); }

   private:
    friend class ModelFrame;
    struct Part {
      size_t predictor = 0;
      /// The first level that has a column, and the distance between the columns of neighbouring levels.
      uint32_t first_level = 0;
      size_t stride = 0;
    };
    struct Term {
      size_t offset = 0;
      std::vector<Part> parts;
    };
    std::vector<std::string> names_;
    std::vector<Term> terms_;
  };

  /// The random effects of one grouping factor.
  struct Grouping {
    std::string name;
    Formula::Term predictors;
    /// Each is correlated within itself, and independent of the others.
    std::vector<Matrix> blocks;
    /// Its levels lie within the clusters that a bootstrap draws, so copies of a cluster are new levels.
    bool inside_clusters = false;
  };

  /// The values of one predictor, by row. What it points to must outlive the frame.
  struct Variable {
    /// Of a number.
    std::span<const double> numbers;
    Formula::Transform transform = Formula::Transform::none;
    /// For `scale()`.
    double centre = 0;
    double spread = 1;
    /// Of a factor or a group: its levels in order, and a row's place among them.
    std::vector<std::string> levels;
    std::function<uint32_t(uint32_t)> place_of;
    /// Of a factor: its levels with the reference first, and that one's place in `levels`.
    std::vector<std::string> names;
    uint32_t reference = 0;

    [[nodiscard]] double value(uint32_t row) const;
    /// Its place in `names`.
    [[nodiscard]] uint32_t level(uint32_t row) const;
  };

  /// One variable for each of the formula's predictors.
  ModelFrame(const Formula& formula, std::vector<Variable> variables);

  [[nodiscard]] const Matrix& fixed() const { return fixed_; }
  [[nodiscard]] const std::vector<Grouping>& groupings() const { return groupings_; }
  /// A response with two levels is 0 for the first and 1 for the second.
  [[nodiscard]] double response(uint32_t row) const;
  [[nodiscard]] const std::vector<std::string>& response_levels() const { return variables_[0].names; }
  /// Writes the non-zero values of one row to `out[column * stride]`.
  void fill(const Matrix& matrix, uint32_t row, double* out, size_t stride) const;

  /// A number from 0 for each row's level, and one row of each level.
  struct Codes {
    std::vector<uint32_t> of_row;
    std::vector<uint32_t> examples;
  };
  [[nodiscard]] Codes codes(const Grouping& grouping, const Sample& sample) const;
  [[nodiscard]] std::string level_name(const Grouping& grouping, uint32_t row) const;
  void set_clusters(const Sample& sample, std::span<const uint32_t> cluster_of_row);

 private:
  [[nodiscard]] Matrix make_matrix(const Formula& formula, const Formula::Terms& terms) const;

  std::vector<Variable> variables_;
  Matrix fixed_;
  std::vector<Grouping> groupings_;
};

}  // namespace biasgrid
