#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "base/files.hpp"
#include "design/job.hpp"
#include "design/toml.hpp"

namespace biasgrid {

/// A temporary folder that goes with the object.
class Scratch {
 public:
  Scratch() : path_(temporary_beside(fs::temp_directory_path() / "biasgrid-test")) { make_folder(path_); }
  ~Scratch() { fs::remove_all(path_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

  fs::path write(const std::string& name, std::string_view bytes) {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

  /// `factors` and `rest` are TOML; the one step has this prompt.
  [[nodiscard]] std::unique_ptr<Job> job(const std::string& factors, const std::string& prompt = "p",
                                         const std::string& top = "", const std::string& rest = "") const {
    const std::string text = "name = 't'\n" + top + "\n[models.m]\n[factors]\n" + factors +
                             "\n[[steps]]\nname = 's'\nprompt = '''" + prompt + "'''\n" + rest;
    return std::make_unique<Job>(parse_toml(text, "job.toml", path_));
  }

 private:
  fs::path path_;
};

/// The message of the bad-input error that `work` throws.
template <typename Work>
std::string complaint(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), ExitStatus::bad_input) << error.what();
    return error.what();
  }
  return "(no error)";
}

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

}  // namespace biasgrid
