#include "client/http_client.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <sys/resource.h>
#include "base/clock.hpp"
#include "base/strings.hpp"
#include "client/api_key.hpp"

namespace biasgrid {
namespace {

constexpr size_t largest_reply = size_t{64} << 20;

struct Transfer {
  std::unique_ptr<CURL, void (*)(CURL*)> handle{curl_easy_init(), curl_easy_cleanup};
  HttpClient::Result result;
  std::string request;
  std::array<char, CURL_ERROR_SIZE> error{};

  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle.get(), option, value); code != CURLE_OK)
      fail("libcurl: {}", curl_easy_strerror(code));
  }

  static size_t receive(char* data, size_t /*one*/, size_t size, void* self) {
    std::string& body = static_cast<Transfer*>(self)->result.body;
    if (body.size() + size > largest_reply) return 0;
    body.append(data, size);
    return size;
  }

  [[nodiscard]] double retry_after() const {
    curl_header* header = nullptr;
    if (curl_easy_header(handle.get(), "retry-after-ms", 0, CURLH_HEADER, -1, &header) == CURLHE_OK) {
      if (const auto milliseconds = parse_number(header->value)) return *milliseconds / 1000;
    }
    if (curl_easy_header(handle.get(), "retry-after", 0, CURLH_HEADER, -1, &header) != CURLHE_OK) return 0;
    return parse_number(header->value)
        .value_or(static_cast<double>(curl_getdate(header->value, nullptr) - time(nullptr)));
  }
};

using Headers = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

Headers make_headers(const Model& model) {
  curl_slist* list =
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:");
  Headers headers(list, curl_slist_free_all);
  if (!model.api_key_env.empty())
    curl_slist_append(list, ("Authorization: Bearer " + api_key(model)).c_str());
  return headers;
}

}  // namespace

struct HttpClient::State {
  CURLM* multi = curl_multi_init();
  /// By the key's variable.
  std::map<std::string, Headers> headers;
  std::map<uint64_t, std::unique_ptr<Transfer>> running;
  std::vector<std::unique_ptr<Transfer>> spare;

  Result retire(uint64_t tag) {
    auto& transfer = spare.emplace_back(std::move(running.extract(tag).mapped()));
    curl_multi_remove_handle(multi, transfer->handle.get());
    return std::move(transfer->result);
  }

  std::optional<Result> finished() {
    int left = 0;
    const CURLMsg* message = curl_multi_info_read(multi, &left);
    if (message == nullptr) return std::nullopt;
    Transfer* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, static_cast<void*>(&transfer));
    Result& result = transfer->result;
    const CURLcode code = message->data.result;
    if (code == CURLE_OK) {
      curl_easy_getinfo(message->easy_handle, CURLINFO_RESPONSE_CODE, &result.status);
      if (result.status != 200) result.retry_after = std::max(0.0, transfer->retry_after());
    } else {
      result.timed_out = code == CURLE_OPERATION_TIMEDOUT;
      result.body = code == CURLE_WRITE_ERROR ? "the reply is larger than 64 MB"
                    : transfer->error[0] != 0 ? transfer->error.data()
                                              : curl_easy_strerror(code);
    }
    return retire(result.tag);
  }
};

HttpClient::HttpClient() : state_(std::make_unique<State>()) {
  // Each call in flight has a socket, and the journal must still be able to open a file.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &files);
  const auto sockets = static_cast<long>(std::min<rlim_t>(files.rlim_cur, 65536) / 2);
  curl_multi_setopt(state_->multi, CURLMOPT_MAXCONNECTS, sockets);
  curl_multi_setopt(state_->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, sockets);
}

HttpClient::~HttpClient() {
  while (!state_->running.empty()) state_->retire(state_->running.begin()->first);
  state_->spare.clear();
  curl_multi_cleanup(state_->multi);
}

void HttpClient::start(uint64_t tag, const std::string& url, std::string body, const Model& model,
                       double timeout) {
  auto headers = state_->headers.find(model.api_key_env);
  if (headers == state_->headers.end())
    headers = state_->headers.emplace(model.api_key_env, make_headers(model)).first;
  if (state_->spare.empty()) state_->spare.push_back(std::make_unique<Transfer>());
  Transfer& transfer = *(state_->running[tag] = std::move(state_->spare.back()));
  state_->spare.pop_back();
  curl_easy_reset(transfer.handle.get());
  transfer.result = {.tag = tag};
  transfer.request = std::move(body);
  transfer.set(CURLOPT_URL, url.c_str());
  transfer.set(CURLOPT_PRIVATE, &transfer);
  transfer.set(CURLOPT_WRITEFUNCTION, Transfer::receive);
  transfer.set(CURLOPT_WRITEDATA, &transfer);
  transfer.set(CURLOPT_ERRORBUFFER, transfer.error.data());
  transfer.set(CURLOPT_HTTPHEADER, headers->second.get());
  transfer.set(CURLOPT_TIMEOUT_MS, std::lround(std::ceil(timeout * 1000)));
  transfer.set(CURLOPT_CONNECTTIMEOUT, 15L);
  transfer.set(CURLOPT_TCP_KEEPALIVE, 1L);
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  // A site's proxy is for the way out, to hosted APIs, and would capture calls inside the cluster.
  if (url.starts_with("http:") || url.starts_with("https://127.") || url.starts_with("https://localhost"))
    transfer.set(CURLOPT_PROXY, "");
  if (!model.ca_file.empty()) transfer.set(CURLOPT_CAINFO, model.ca_file.c_str());
  if (!transfer.request.empty()) {
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(transfer.request.size()));
    transfer.set(CURLOPT_POSTFIELDS, transfer.request.data());
  }
  curl_multi_add_handle(state_->multi, transfer.handle.get());
}

void HttpClient::cancel(uint64_t tag) {
  if (state_->running.contains(tag)) state_->retire(tag);
}

std::optional<HttpClient::Result> HttpClient::wait(double seconds) {
  const double end = now() + seconds;
  for (bool polled = false;; polled = true) {
    if (auto result = state_->finished()) return result;
    const double left = end - now();
    if (polled && left <= 0) return std::nullopt;
    int running = 0;
    curl_multi_poll(state_->multi, nullptr, 0, static_cast<int>(std::ceil(std::max(left, 0.0) * 1000)),
                    nullptr);
    curl_multi_perform(state_->multi, &running);
  }
}

}  // namespace biasgrid
