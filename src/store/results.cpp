#include "store/results.hpp"

#include <algorithm>
#include <cerrno>
#include <highfive/highfive.hpp>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/strings.hpp"

namespace biasgrid {
namespace {

namespace h5 = HighFive;
constexpr size_t widest_fixed_text = 256;

/// The file is replaced, never updated, so it needs none of the locks that cluster file systems lack.
struct NoLocking {
  static void apply(hid_t list) { H5Pset_file_locking(list, false, true); }
};

h5::File open_file(const fs::path& path, h5::File::AccessMode mode) {
  H5dont_atexit();  // closing after a failed write can crash
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  h5::FileAccessProps access;
  access.add(NoLocking());
  access.add(h5::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V18));
  return h5::File(path.string(), mode, access);
}

/// HDF5 strings end at a NUL, and its names cannot hold a slash.
std::string storable(const std::string& text) { return replace_all(text, std::string(1, '\0'), "\uFFFD"); }
std::string link_name(const std::string& name) {
  return name == "." ? "_" : replace_all(storable(name), "/", "_");
}

h5::DataSet create_column(h5::Group& group, const std::string& name, const h5::DataType& type, size_t rows) {
  h5::DataSetCreateProps properties;
  properties.add(h5::Chunking(std::vector<hsize_t>{std::clamp<hsize_t>(rows, 16, 16384)}));
  if (type.getClass() != h5::DataTypeClass::String) properties.add(h5::Shuffle());
  properties.add(h5::Deflate(1));
  return group.createDataSet(link_name(name), h5::DataSpace({0}, {h5::DataSpace::UNLIMITED}), type,
                             properties);
}

h5::Selection extend(h5::DataSet& data, size_t rows) {
  const size_t before = data.getElementCount();
  data.resize({before + rows});
  return data.select({before}, {rows});
}

h5::DataType text_type(const Column& column, const ResultsWriter::Storage& storage) {
  if (position_of(storage.coded, column.name)) return h5::create_datatype<uint32_t>();
  size_t width = 1;
  for (const auto& text : column.texts.texts()) width = std::max(width, storable(text).size());
  if (width > widest_fixed_text || position_of(storage.variable, column.name)) {
    return h5::VariableLengthStringType(h5::CharacterSet::Utf8);
  }
  return h5::FixedLengthStringType(width, h5::StringPadding::NullPadded, h5::CharacterSet::Utf8);
}

void append_texts(h5::DataSet& data, const Column& column) {
  constexpr size_t rows_at_once = 65536;
  const h5::DataType type = data.getDataType();
  std::vector<std::string> texts;
  texts.reserve(column.texts.size());
  for (const auto& text : column.texts.texts()) texts.push_back(storable(text));
  for (size_t begin = 0; begin < column.size(); begin += rows_at_once) {
    const auto codes = std::span(column.codes).subspan(begin, std::min(rows_at_once, column.size() - begin));
    if (type.isVariableStr()) {
      std::vector<const char*> pointers;
      for (const uint32_t code : codes) pointers.push_back(texts[code].c_str());
      extend(data, codes.size()).write_raw(pointers.data(), type);
    } else {
      const size_t width = type.getSize();
      std::string padded(codes.size() * width, '\0');
      for (size_t i = 0; i < codes.size(); ++i) texts[codes[i]].copy(&padded[i * width], width);
      extend(data, codes.size()).write_raw(padded.data(), type);
    }
  }
}

Column read_column(const h5::File& file, const h5::DataSet& data, const std::string& name, size_t begin,
                   size_t end) {
  const h5::DataTypeClass stored_as = data.getDataType().getClass();
  const bool coded = data.hasAttribute("levels");
  Column column = stored_as == h5::DataTypeClass::Integer ? integer_column(name) : number_column(name);
  if (coded || stored_as == h5::DataTypeClass::String) column = text_column(name);
  if (begin == end) return column;
  const auto rows = data.select({begin}, {end - begin});
  if (coded) {
    const auto levels =
        file.getDataSet(data.getAttribute("levels").read<std::string>()).read<std::vector<std::string>>();
    for (const auto& level : levels) column.texts.add(level);
    rows.read(column.codes);
  } else if (column.type == Column::Type::text) {
    for (const auto& text : rows.read<std::vector<std::string>>())
      column.add_text(text.substr(0, text.find('\0')));
  } else {
    column.numbers.resize(end - begin);
    rows.read_raw(column.numbers.data());
  }
  return column;
}

}  // namespace

struct ResultsWriter::Hdf5 {
  h5::File file;

  void create(const Table& table, const std::vector<const Column*>& columns, const Storage& storage) {
    h5::Group group = file.createGroup("/" + storage.folder + "/" + table.name);
    std::vector<std::string> names;
    for (const Column* each : columns) {
      const Column& column = *each;
      names.push_back(link_name(column.name));
      h5::DataType type = h5::create_datatype<double>();
      if (column.type == Column::Type::integer) type = h5::create_datatype<int64_t>();
      if (column.type == Column::Type::text) type = text_type(column, storage);
      h5::DataSet data = create_column(group, column.name, type, table.rows());
      if (!position_of(storage.coded, column.name)) continue;
      const std::string levels = "/levels/" + table.name + "/" + names.back();
      file.createDataSet(levels, column.texts.texts());
      data.createAttribute("levels", levels);
    }
    group.createAttribute("columns", names);
  }
};

ResultsWriter::ResultsWriter(const fs::path& path) : hdf5_(new Hdf5{open_file(path, h5::File::Truncate)}) {}
ResultsWriter::~ResultsWriter() = default;

void ResultsWriter::write(const fs::path& path, const std::function<void(ResultsWriter&)>& fill) {
  replace_file(path, [&](const fs::path& temporary) {
    try {
      ResultsWriter writer(temporary);
      writer.set_attribute("format_version", results_version);
      writer.set_attribute("program_version", program_version());
      writer.hdf5_->file.createGroup("tables");
      fill(writer);
      // Closing reports no error, so everything must be written before.
      writer.hdf5_->file.flush();
    } catch (const h5::Exception& error) {
      const std::string words = error.what();
      if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail_with_errno("write " + path.string());
      fail("cannot write {}: {}", path.string(), words);
    }
  });
}

void ResultsWriter::set_attribute(const std::string& name, const std::string& text) {
  hdf5_->file.createAttribute(name, storable(text));
}

void ResultsWriter::set_attribute(const std::string& name, int64_t number) {
  hdf5_->file.createAttribute(name, number);
}

void ResultsWriter::append(const Table& chunk, const Storage& storage, std::span<const Column> more) {
  std::vector<const Column*> columns;
  for (const auto part : {std::span(chunk.columns), more}) {
    for (const auto& column : part) columns.push_back(&column);
  }
  const std::string path = "/" + storage.folder + "/" + chunk.name;
  if (!hdf5_->file.exist(path)) hdf5_->create(chunk, columns, storage);
  if (chunk.rows() == 0) return;
  for (const Column* each : columns) {
    const Column& column = *each;
    h5::DataSet data = hdf5_->file.getDataSet(path + "/" + link_name(column.name));
    if (column.type != Column::Type::text) {
      extend(data, column.size()).write_raw(column.numbers.data());
    } else if (position_of(storage.coded, column.name)) {
      extend(data, column.size()).write_raw(column.codes.data());
    } else {
      append_texts(data, column);
    }
    // Cached chunks would otherwise be written on closing, where a failure goes unseen.
    if (H5Dflush(data.getId()) < 0) fail_with_errno("write the table " + chunk.name);
  }
}

struct ResultsReader::Hdf5 {
  h5::File file;

  [[nodiscard]] Names columns(const std::string& path) const {
    return file.getGroup(path).getAttribute("columns").read<Names>();
  }

  [[nodiscard]] size_t rows(const std::string& path) const {
    return file.getDataSet(path + "/" + columns(path).at(0)).getElementCount();
  }

  [[nodiscard]] Table read(const std::string& path, size_t begin, size_t end) const {
    Table part{.name = file_name_of(path)};
    for (const auto& name : columns(path))
      part.columns.push_back(read_column(file, file.getDataSet(path + "/" + name), name, begin, end));
    return part;
  }
};

ResultsReader::ResultsReader(const fs::path& path) {
  int64_t version = 0;
  try {
    hdf5_ = std::make_unique<Hdf5>(open_file(path, h5::File::ReadOnly));
    version = hdf5_->file.getAttribute("format_version").read<int64_t>();
  } catch (const h5::Exception&) {
    bad_input("{}: is not a readable results file; `biasgrid reduce` makes one from a run directory",
              path.string());
  }
  if (version > results_version)
    bad_input("{}: has results format {}, which needs a newer biasgrid", path.string(), version);
}

ResultsReader::~ResultsReader() = default;

std::vector<std::string> ResultsReader::tables() const {
  return hdf5_->file.getGroup("tables").listObjectNames();
}

std::optional<int64_t> ResultsReader::number(const std::string& name) const {
  return hdf5_->file.hasAttribute(name) ? std::optional(hdf5_->file.getAttribute(name).read<int64_t>())
                                        : std::nullopt;
}

std::string ResultsReader::text(const std::string& name) const {
  return hdf5_->file.hasAttribute(name) ? hdf5_->file.getAttribute(name).read<std::string>() : "";
}

size_t ResultsReader::rows(const std::string& table) const { return hdf5_->rows("/tables/" + table); }

Table ResultsReader::read(const std::string& table, size_t begin, size_t end) const {
  return hdf5_->read("/tables/" + table, begin, end);
}

std::optional<Table> ResultsReader::read_report(const std::string& table) const {
  const std::string path = "/report/" + table;
  return hdf5_->file.exist(path) ? std::optional(hdf5_->read(path, 0, hdf5_->rows(path))) : std::nullopt;
}

}  // namespace biasgrid
