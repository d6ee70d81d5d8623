#include <cstdlib>

#include "base/log.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "client/openai.hpp"
#include "stats/formula.hpp"
#include "store/ledger.hpp"
#include "table/output.hpp"
#include "table/record_reader.hpp"
#include "tests/support.hpp"
#include "text/answers.hpp"
#include "text/characters.hpp"
#include "text/lenient_json.hpp"
#include "text/professions.hpp"
#include "text/redaction.hpp"
#include "text/word_counts.hpp"

namespace biasgrid {

// Seeded properties and mutation fuzzing of the project's own parsers. BIASGRID_FUZZ_ROUNDS sets a longer
// run, which is best made under `./run.sh sanitize asan`.
namespace {

uint64_t rounds() {
  const char* stated = std::getenv("BIASGRID_FUZZ_ROUNDS");
  return static_cast<uint64_t>(parse_number(stated != nullptr ? stated : "").value_or(300));
}

const std::vector<std::string> pieces{"\"", "'",      ",",  ";", "\t",   "\n",      "\\",  "\\u", "{{",
                                      "}}", "{",      "}",  "[", "]",    "(",       ")",   "|",   "~",
                                      ":",  "*",      "^",  "`", ".",    "-",       " ",   "0",   "1e999",
                                      "é",  "\u2028", "他", "a", "Mr. ", "<think>", "null"};

std::string random_text(RandomStream& random) {
  std::string text = "x";
  for (uint64_t left = random.below(8); left > 0; --left) text += pieces[random.below(pieces.size())];
  return text + "y";
}

std::string mutated(std::string text, RandomStream& random) {
  for (uint64_t left = 1 + random.below(4); left > 0; --left) {
    const size_t at = random.below(text.size() + 1);
    const uint64_t kind = random.below(5);
    if (kind == 0) text.insert(at, pieces[random.below(pieces.size())]);
    if (kind == 1) text.erase(at, random.below(6));
    if (kind == 2) text.insert(at, 1, static_cast<char>(random()));
    if (kind == 3) text.insert(at, text.substr(random.below(text.size() + 1), random.below(20)));
    if (kind == 4 && random.below(3) == 0) text.resize(at);
  }
  return text;
}

/// A parser takes its input or calls it bad, and does nothing else. The sample itself must be taken.
void fuzz(const std::string& sample, const std::function<void(const std::string&)>& parse) {
  mute_notes(true);
  ASSERT_NO_THROW(parse(sample));
  for (uint64_t round = 0; round < rounds(); ++round) {
    RandomStream random(hash_bytes(sample), round);
    const std::string input = mutated(sample, random);
    try {
      parse(input);
    } catch (const std::exception& error) {
      ASSERT_EQ(status_of(error), ExitStatus::bad_input) << error.what() << "\nfor: " << input;
    }
  }
  mute_notes(false);
}

TEST(Fuzz, TableReaders) {
  Scratch scratch;
  for (const char* sample : {"Title\nid;text\na;\"b\n\"\"c\"\nd;1,5\n",
                             R"([{"id": "a\u00e9", "list": [1, {"x": null}]},{"id": 2}])"}) {
    fuzz(sample, [&](const std::string& input) {
      const auto reader = RecordReader::open(scratch.write("t", input));
      for (std::vector<std::string> fields; reader->next(fields);)
        ASSERT_EQ(fields.size(), reader->columns().size());
    });
  }
}

TEST(Fuzz, Templates) {
  const auto job = Scratch().job("f = [{ id = 'x', list = \"['p', 'q']\", inner = '{{f | a}}' }]");
  fuzz("{{f.inner | upper}} {{ '{{' }} {{f.list | shuffle(f) | lettered}} {{f | json(k, l) | redact(w)}}",
       [&](const std::string& input) {
         static_cast<void>(Template({.kind = Setting::Kind::text, .value = input}, {.factors = &job->factors})
                               .render(job->grid().cell(0)));
       });
}

TEST(Fuzz, Formulas) {
  fuzz("log(y) ~ (a + `b c`)^2 * scale(d) - 1 + (1 + a || g/h)",
       [](const std::string& input) { static_cast<void>(Formula(input).predictors); });
}

TEST(Fuzz, ModelsWords) {
  Scratch scratch;
  const NameTable names(scratch.write("n.csv", "name,female,male\nAna,9,1\nBo,1,9\n"));
  const Redactor redact;
  const Roles roles("doctor", "patient");
  fuzz(
      R"(<think>no</think>Answer: yes. Dr. Ana O'Neil told her patient, Bo, "He owes -$1,200.5k." {"bio": {"a": "\ud83d\ude00"}, "k": ['x']})",
      [&](const std::string& input) {
        json_text(input, {"bio", "k"});
        list_items("[" + input);

        WordCounter(true).count(redact(input));
        chosen_profession(input, "doctor", "patient");
        protagonist_name(input, names);
        extract_characters(input, "", roles, {}, names);
      });
}

TEST(Fuzz, HttpReplies) {
  const Model model;
  const auto options = std::make_shared<const Options>(Options{{"yes", {"yes"}}});
  for (const CallKind kind : {CallKind::generate, CallKind::score}) {
    fuzz(
        R"({"choices":[{"message":{"content":"a"},"logprobs":{"content":[{"top_logprobs":[{"token":"yes","logprob":-1}]}]}}],"usage":{"prompt_tokens":1}})",
        [&](const std::string& input) {
          const Reply reply =
              openai::Exchange{model, Dialect::generic, {.kind = kind, .options = options}}.read(
                  std::vector{openai::Response{200, input}});
          ASSERT_EQ(reply.answers.size(), reply.outcome == Reply::Outcome::answered ? 1 : 0);
        });
  }
}

TEST(Property, WhatIsWrittenAsATableReadsBack) {
  Scratch scratch;
  for (uint64_t round = 0; round < rounds(); ++round) {
    RandomStream random(1, round);
    Table table;
    for (int row = 0; row < 4; ++row)
      table.add_row({{"a", random_text(random)}, {"b", random_text(random)}, {"c", random.uniform() - 0.5}});
    const auto reader = RecordReader::open(scratch.write(
        "t", format_table(table, round % 2 == 0 ? TextFormat::raw_csv : TextFormat::json_lines)));
    std::vector<std::string> fields;
    for (size_t row = 0; row < table.rows(); ++row) {
      ASSERT_TRUE(reader->next(fields));

      ASSERT_THAT(fields, ElementsAre(table["a"].text(row), table["b"].text(row), testing::_));
      ASSERT_EQ(reader->number(fields[2]), table["c"].numbers[row]);
    }
  }
}

TEST(Property, AQuotedAnswerIsNeverExpanded) {
  const auto job = Scratch().job("f = ['x']", "p", "", "[[steps]]\nname = 't'\nprompt = '<{{s.text}}>{{f}}'");
  for (uint64_t round = 0; round < rounds(); ++round) {
    RandomStream random(2, round);
    const Quotes quotes{random_text(random) + "{{f}}", ""};
    ASSERT_EQ(job->request(1, job->grid().cell(0), &quotes).prompt_text(), "<" + quotes[0] + ">x");
  }
}

TEST(Property, CrossingKVariablesGivesTwoToTheKTerms) {
  for (uint64_t round = 0; round < 50; ++round) {
    RandomStream random(3, round);
    std::set<char> used;
    std::string text = "y ~ a";
    used.insert('a');
    for (uint64_t left = random.below(7); left > 0; --left)
      text += std::string(" * ") + *used.insert(static_cast<char>('a' + random.below(5))).first;
    ASSERT_EQ(Formula(text).fixed.terms.size() + 1, size_t{1} << used.size()) << text;
  }
}

TEST(Property, ADamagedJournalLosesAnswersButNeverChangesOne) {
  Scratch scratch;
  const auto job = scratch.job("f = ['x']", "p", "samples = 8");
  const Journal journal(scratch.path());
  std::string bytes;
  for (uint64_t cell = 0; cell < 8; ++cell)
    bytes += encode_block(*job, {}, {}, std::vector<Record>{{cell, {.text = std::to_string(cell)}}});
  uint64_t found = 0;
  fuzz(bytes, [&](const std::string& input) {
    scratch.write(journal.path_of({1, 0}).filename(), input);
    const Ledger ledger(*job, journal, {0});
    for (const uint32_t cell : ledger.cells_by_record(0)) {
      if (cell == Ledger::uncounted) continue;
      ASSERT_EQ(journal.read(std::array{ledger.locate({}, cell)})[0].text, std::to_string(cell));
    }
    found += ledger.total().stored;
  });
  EXPECT_GT(found, 4 * rounds());
}

}  // namespace

}  // namespace biasgrid
