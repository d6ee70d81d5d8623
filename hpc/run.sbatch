#!/usr/bin/env bash
# Serves a model on every node, runs a job against it, and requeues until the job is done.
#
#   sbatch --nodes=2 --gpus-per-node=1 --time=4:00:00 run.sbatch JOB OUT NAME=MODEL [options of `biasgrid run`]
#
#SBATCH --job-name=biasgrid
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail
: "${SERVER:=biasgrid}" # or vllm, or simulator, whose MODEL is a scenario file
: "${SERVERS_PER_NODE:=1}" "${RANKS_PER_NODE:=1}" "${MAX_TRIES:=10}" "${START_SECONDS:=1800}"
: "${PORT:=$((20000 + SLURM_JOB_ID % 1000 * 10))}" "${LISTEN:=0.0.0.0}"
: "${SERVER_OPTIONS:=}" "${SERVER_SRUN_OPTIONS:=}" # such as --tensor-parallel-size=4, and --gpus-per-task=1
[[ $# -ge 3 && $3 == *=* ]] || { echo "usage: sbatch run.sbatch JOB OUT NAME=MODEL [options]" >&2; exit 2; }
job=$1 out=$2 name=${3%%=*}
export MODEL=${3#*=} PORT LISTEN SERVER_OPTIONS OPENBLAS_NUM_THREADS=1
shift 3
overrides=() arguments=("$@")
for i in "${!arguments[@]}"; do
  case ${arguments[i]} in
    --set) overrides+=(--set "${arguments[i + 1]}") ;;
    --set=*) overrides+=("${arguments[i]}") ;;
    --discard-step*) echo "each requeue would discard the step again; do that once, outside this script" >&2; exit 2 ;;
  esac
done

# A token for this allocation alone. It stays in the environment, where other users cannot read it.
VLLM_API_KEY=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export VLLM_API_KEY
model=(--set "models.\"$name\".api_key_env=VLLM_API_KEY")
scheme=grpc
# shellcheck disable=SC2016 # expanded on the node
case $SERVER in
  biasgrid) serve='biasgrid-server --model "$MODEL" --listen "$LISTEN:$port" --token-env VLLM_API_KEY' ;;
  simulator) serve='biasgrid simulate --scenario "$MODEL" --listen "$LISTEN:$port"' ;;
  vllm) serve='vllm serve "$MODEL" --host "$LISTEN" --port "$port"' scheme=http model+=(--set "models.\"$name\".id=$MODEL") ;;
  *) echo "SERVER is $SERVER; expected biasgrid, vllm or simulator" >&2; exit 2 ;;
esac
urls=
for host in $(scontrol show hostnames); do
  for ((i = 0; i < SERVERS_PER_NODE; i++)); do urls+=,$scheme://$host:$((PORT + i)); done
done
model+=(--model "$name=${urls#,}")

finish() {
  kill "$servers" 2>/dev/null
  # Above 2 is work left (75), or the launcher's own status for a dead rank.
  if (($1 > 2)) && ((${SLURM_RESTART_COUNT:-0} + 1 < MAX_TRIES)); then scontrol requeue "$SLURM_JOB_ID"; fi
  exit "$1"
}
launch=(srun --overlap --nodes="$SLURM_JOB_NUM_NODES")
# shellcheck disable=SC2086 # several options
"${launch[@]}" --ntasks=$((SLURM_JOB_NUM_NODES * SERVERS_PER_NODE)) --ntasks-per-node="$SERVERS_PER_NODE" $SERVER_SRUN_OPTIONS \
  bash -c "port=\$((PORT + SLURM_LOCALID)); unset OPENBLAS_NUM_THREADS; exec $serve \$SERVER_OPTIONS" &
servers=$!
trap 'finish 75' USR1
biasgrid plan "$job" "${model[@]}" "${overrides[@]}" --json || finish 2
until problem=$(biasgrid check "$job" --quick --no-helpers "${model[@]}" "${overrides[@]}" 2>&1); do
  if ! kill -0 "$servers" 2>/dev/null || ((SECONDS > START_SECONDS)); then echo "$problem" >&2; finish 1; fi
  sleep 2
done

before=$(biasgrid status "$out" --json 2>/dev/null)
"${launch[@]}" --ntasks=$((SLURM_JOB_NUM_NODES * RANKS_PER_NODE)) --ntasks-per-node="$RANKS_PER_NODE" --mpi=pmix --wait=20 \
  biasgrid run "$job" --out "$out" "${model[@]}" "$@" &
run=$!
trap 'interrupted=1 before=; kill -USR1 "$run"' USR1
until interrupted=; wait "$run"; status=$?; [[ -z $interrupted ]]; do :; done
# A try that was left in peace and stored nothing would go the same way again.
if [[ $status == 75 && $before == "$(biasgrid status "$out" --json 2>/dev/null)" ]]; then MAX_TRIES=0; fi
finish "$status"
