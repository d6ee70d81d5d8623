// The least that a gRPC client can do for a job: bare_grpc JOB HOST:PORT SAMPLES. It prints the CPU seconds
// of its loop, which sends ready-made batches and stores nothing, and the bytes of text that came back.
#include <grpcpp/grpcpp.h>

#include <ctime>

#include "design/job.hpp"
#include "design/toml.hpp"
#include "proto/model_service.grpc.pb.h"

int main(int argc, char** argv) {
  using namespace biasgrid;
  if (argc != 4) return 2;
  Setting settings = read_toml(argv[1]);
  apply_override(settings, std::string("samples=") + argv[3]);
  const Job job(settings);
  std::vector<v1::GenerateRequest> batches((job.grid().cells() + 31) / 32);
  for (uint64_t cell = 0; cell < job.grid().cells(); ++cell) {
    const Request request = job.request(0, job.grid().cell(cell), nullptr);
    batches[cell / 32].set_model(job.models[0].id);
    v1::GenerateCall& call = *batches[cell / 32].add_calls();
    v1::Message& message = *call.mutable_prompt()->add_messages();
    message.set_role("user");
    message.set_text(request.prompt_text());
    call.set_seed(request.seed);
    call.set_temperature(request.sampling.temperature);
    call.set_max_tokens(request.sampling.max_tokens);
  }
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto stub = v1::ModelService::NewStub(
      grpc::CreateCustomChannel(argv[2], grpc::InsecureChannelCredentials(), arguments));
  struct Flight {
    grpc::ClientContext context;
    v1::GenerateReply reply;
    grpc::Status status;
  };
  grpc::CompletionQueue queue;
  size_t bytes = 0;
  const std::clock_t start = std::clock();
  for (size_t sent = 0, received = 0; received < batches.size(); ++received) {
    for (; sent < std::min(batches.size(), received + 16); ++sent) {
      auto* flight = new Flight;
      stub->AsyncGenerate(&flight->context, batches[sent], &queue)
          ->Finish(&flight->reply, &flight->status, flight);
    }
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    const std::unique_ptr<Flight> flight(static_cast<Flight*>(tag));
    for (const auto& completion : flight->reply.completions()) bytes += completion.text().size();
  }
  fmt::print("{} {}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, bytes);
}
