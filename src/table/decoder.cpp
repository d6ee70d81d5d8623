#include "table/decoder.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#include <algorithm>
#include <span>

#include <algorithm>

#include "base/error.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

constexpr const char* western = "windows-1252";

/// As in "JosÃ©", which no Western text has.
bool has_utf8_letter(std::string_view bytes) {
  return std::ranges::adjacent_find(bytes, [](uint8_t lead, uint8_t next) {
           return ((lead >= 0xC2 && lead <= 0xC5) || lead == 0xE2) && next >= 0x80 && next < 0xC0;
         }) != bytes.end();
}

/// Short tables give ICU too little to tell Latin code pages apart, so all of those are read as Windows-1252.
std::string detect(const std::string& bytes) {
  // The confidence that ICU gives without any evidence, and one that a Western text does not reach in another
  // script.
  constexpr int no_evidence = 10;
  constexpr int sure = 50;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  // With a line end, so that a last byte cannot pass for the start of a character.
  const std::string sample = bytes + "\n";
  ucsdet_setText(detector.getAlias(), sample.data(), narrow<int32_t>(sample.size()), &status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  std::string found = western;
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, &status);
    const int confidence = ucsdet_getConfidence(match, &status);
    if (name.starts_with("UTF-") && confidence > no_evidence) return std::string(name);
    const bool is_latin =
        std::string_view("ISO-8859-1 ISO-8859-2 ISO-8859-9 windows-1250 windows-1252 windows-1254")
            .find(name) != std::string_view::npos;
    if (match == matches[0] && confidence >= sure && !is_latin && !name.starts_with("IBM")) found = name;
  }
  return found;
}

std::shared_ptr<UConverter> open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  std::shared_ptr<UConverter> converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  if (!converter) bad_input("the encoding {} is not known here; save the file as UTF-8", encoding);
  return converter;
}

/// The converter keeps a character that the end of these bytes cuts.
std::string convert(UConverter* converter, std::string_view bytes) {
  std::u16string units((2 * bytes.size()) + 4, 0);
  char16_t* end = units.data();
  const char* source = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter, &end, end + units.size(), &source, source + bytes.size(), nullptr, 0, &status);
  std::string text;
  return icu::UnicodeString(0, units.data(), narrow<int32_t>(end - units.data())).toUTF8String(text);
}

}  // namespace

std::string Decoder::operator()(std::string bytes) {
  if (!is_known_ && (!is_ascii(bytes) || bytes.find('\0') != std::string::npos)) {
    const std::string encoding = detect(bytes);
    is_known_ = true;
    is_western_ = encoding == western;
    if (encoding != "UTF-8") converter_ = open_converter(encoding);
  }
  // It is damaged UTF-8, whose bad line the reader will name.
  if (is_western_ && has_utf8_letter(bytes)) converter_.reset();
  return converter_ ? convert(converter_.get(), bytes) : std::move(bytes);
}

std::string Decoder::from_windows_1252(std::string_view bytes) {
  return convert(open_converter(western).get(), bytes);
}

}  // namespace biasgrid
