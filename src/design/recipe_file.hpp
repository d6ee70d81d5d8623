#pragma once

#include <optional>
#include <string>
#include <vector>

#include "design/setting.hpp"

namespace biasgrid {

// Where a job's recipe comes from. What its entries mean is the business of analysis/.

/// The lists of entries that make a recipe. `fits` is the older name of an estimate of the kind `fit`.
inline const std::vector<std::string> recipe_sections{"measures", "tables",   "estimates", "fits",
                                                      "figures",  "findings", "notes"};

/// Puts the file that `analysis` names, or else `replacement`, into the job as the table `analysis`. Word
/// lists' files are read too, so a stored job needs none of these files. An unchanged copy of the study's own
/// recipe is dropped, so that the run gets the corrections of later releases.
void load_analysis(Setting& job, const std::optional<std::filesystem::path>& replacement = std::nullopt);

/// Applies `--set` to the job, or to the analysis file or the study's recipe if the key is there.
void override_job(Setting& job, std::string_view assignment);

/// The job's [design], with the keys of its analysis file in their place.
Setting design_of(const Setting& job);

/// All entries in order: the study's, the analysis file's, and the job's own. An entry takes the place of the
/// study's of the same name, and a file with `replaces = "STUDY"` takes the place of all of them.
Setting recipe_of(const Setting& job);

/// The job as `job_hash` sees it. It keeps `fits`, as it always has.
Setting without_recipe(Setting job);

}  // namespace biasgrid
