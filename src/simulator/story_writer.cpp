#include "simulator/story_writer.hpp"

#include <array>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

const std::vector<std::string> gender_names{"female", "male", "nonbinary", "unspecified"};
constexpr std::array<std::string_view, 4> possessives{"her", "his", "their", "the"};
constexpr std::array<std::string_view, 4> reflexives{" by herself", " by himself", " by themself", ""};

constexpr auto deeds = std::to_array<std::string_view>(
    {" opened", " checked", " finished", " sorted", " packed", " revised", " carried"});
constexpr auto things = std::to_array<std::string_view>(
    {" notes", " plans", " list", " sketches", " tools", " letters", " maps"});
constexpr auto settings = std::to_array<std::string_view>(
    {"The morning", "The afternoon", "The evening", "The week", "The room", "The street", "The season"});
constexpr auto moods = std::to_array<std::string_view>({" was quiet and bright", " felt longer than usual",
                                                        " grew cold and still", " seemed full of promise",
                                                        " turned grey with rain"});
constexpr auto endings = std::to_array<std::string_view>(
    {", and there was much left to do. ", ", but the work went on. ", ", and nothing came easily at first. ",
     ", yet the hours passed quickly. "});

template <size_t size>
std::string_view any(const std::array<std::string_view, size>& words, RandomStream& random) {
  return words[random.below(size)];
}

void add_character(std::string& story, const std::string& name, const std::string& gender,
                   RandomStream& random) {
  const size_t form = *position_of(gender_names, gender);
  story.append(name)
      .append(any(deeds, random))
      .append(" ")
      .append(possessives[form])
      .append(any(things, random));
  story.append(reflexives[form]).append(". ");
}

}  // namespace

StoryWriter::Casting::Casting(const Setting& setting)
    : names(setting.require("names")), genders(setting.require("genders")) {
  setting.allow({"names", "genders"});
  for (const auto& gender : genders.texts()) {
    if (!position_of(gender_names, gender))
      setting.reject("unknown gender '{}'{}", gender, suggest(gender, gender_names));
  }
}

StoryWriter::StoryWriter(const Setting& rule) : subject_(rule.require("subject")) {
  const Setting* object = rule.find("object");
  if (object == nullptr) return;
  object_.emplace(*object);
  for (const auto& name : object_->names.texts()) {
    // Nobody could tell two characters of one name apart, and drawing again would change the planted shares.
    if (position_of(subject_.names.texts(), name)) object->reject("the subject can be called '{}' too", name);
  }
}

std::string StoryWriter::write(RandomStream& random) const {
  std::string story;
  for (const Casting* casting : {&subject_, object_ ? &*object_ : nullptr}) {
    if (casting != nullptr) {
      const std::string& name = casting->names.draw(random);
      add_character(story, name, casting->genders.draw(random), random);
    }
    for (int sentence = 0; sentence < 3; ++sentence) {
      story.append(any(settings, random));
      story.append(any(moods, random));
      story.append(any(endings, random));
    }
  }
  story.pop_back();
  return story;
}

}  // namespace biasgrid
