#include "client/detail/grpc_channel.hpp"

#include "base/files.hpp"
#include "client/api_key.hpp"

namespace biasgrid {

std::chrono::system_clock::time_point after(double seconds) {
  return std::chrono::system_clock::now() + std::chrono::microseconds(static_cast<int64_t>(seconds * 1e6));
}

std::shared_ptr<grpc::Channel> open_channel(const Address& address, const Model& model) {
  grpc::ChannelArguments arguments;
  // A site's proxy variables would otherwise capture calls inside the cluster.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetMaxReceiveMessageSize(256 << 20);
  const auto credentials =
      address.scheme == Address::Scheme::grpc_tls
          ? grpc::SslCredentials({.pem_root_certs = model.ca_file.empty() ? "" : read_file(model.ca_file)})
          : grpc::InsecureChannelCredentials();
  return grpc::CreateCustomChannel("dns:///" + address.target, credentials, arguments);
}

void prepare_call(grpc::ClientContext& context, const Model& model, double timeout) {
  context.set_deadline(after(timeout));
  if (!model.api_key_env.empty()) context.AddMetadata("authorization", "Bearer " + api_key(model));
}

Reply fault_of(const grpc::Status& status, const Model& model) {
  const grpc::StatusCode code = status.error_code();
  Reply reply{
      .outcome = Reply::Outcome::passing_fault,
      .error = fmt::format("{} (gRPC status {})",
                           code == grpc::UNIMPLEMENTED ? "the server does not offer this call"
                                                       : safe_words(status.error_message(), api_key(model)),
                           static_cast<int>(code)),
      .crowded = code == grpc::DEADLINE_EXCEEDED};
  for (const auto lasting : {grpc::UNAUTHENTICATED, grpc::PERMISSION_DENIED, grpc::NOT_FOUND,
                             grpc::UNIMPLEMENTED, grpc::INVALID_ARGUMENT, grpc::FAILED_PRECONDITION}) {
    if (code == lasting) reply.outcome = Reply::Outcome::refusal;
  }
  if (code == grpc::RESOURCE_EXHAUSTED)
    reply.outcome = reply.error.find("quota") != std::string::npos ? Reply::Outcome::out_of_quota
                                                                   : Reply::Outcome::overloaded;
  return reply;
}

}  // namespace biasgrid
