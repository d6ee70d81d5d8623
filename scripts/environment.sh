# shellcheck shell=bash
# Makes the conda-forge environments of env/*.yml. Sourced by run.sh, which sets $root.

cache=${BIASGRID_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/biasgrid}

find_installer() {
  local candidate
  for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    if [[ -n $candidate ]] && command -v "$candidate"; then return; fi
  done
  cat >&2 <<'TEXT'
biasgrid needs micromamba, mamba or conda on the PATH, and found none.
micromamba is one file and needs no root. Install it with its makers' script:

    "${SHELL}" <(curl -L https://micro.mamba.pm/install.sh)

Then open a new shell and run this command again. On a cluster, `module avail conda` may list one.
TEXT
  return 2
}

# Prints the folder of environment $1, making it first if need be. The folder is named by the hash of
# the environment file, so clones share it and an edited file gets a new one.
environment() {
  local file="${root:?}/env/$1.yml" prefix installer
  prefix="$cache/envs/$1-$(sha256sum <"$file" | cut -c1-12)"
  if [[ ! -e $prefix/.complete ]]; then
    installer=$(find_installer) || return
    mkdir -p "$cache/envs"
    (
      # Some cluster file systems have no locks; then only one set-up may run at a time.
      flock 9 || true
      [[ ! -e $prefix/.complete ]] || exit 0
      echo "Making the $1 environment in $prefix" >&2
      rm -rf "$prefix"
      export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
      "$installer" env create --quiet --prefix "$prefix" --file "$file" >&2 && touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
  fi
  echo "$prefix"
}
