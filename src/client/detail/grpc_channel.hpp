#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>

#include "client/endpoint.hpp"

namespace biasgrid {

// What the two protocols on gRPC share.

std::chrono::system_clock::time_point after(double seconds);
std::shared_ptr<grpc::Channel> open_channel(const Address& address, const Model& model);
/// Sets the deadline and the bearer token.
void prepare_call(grpc::ClientContext& context, const Model& model, double timeout);
Reply fault_of(const grpc::Status& status, const Model& model);

}  // namespace biasgrid
