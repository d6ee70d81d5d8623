#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <memory>
#include <string>

struct UConverter;

namespace biasgrid {

/// Turns one file's bytes into UTF-8. ICU names the encoding at the first part that is not plain ASCII, and
/// it then holds for the whole file. What is taken for UTF-8 passes unchecked.
class Decoder {
 public:
  std::string operator()(std::string bytes);
  static std::string from_windows_1252(std::string_view bytes);

 private:
  bool is_known_ = false;
  bool is_western_ = false;
  std::shared_ptr<UConverter> converter_;
};

}  // namespace biasgrid
