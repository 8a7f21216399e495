# shellcheck shell=bash disable=SC2154
# Shared by the scripts at the top of the checkout, which set $root.

# shellcheck source=config/java.sh
source "$root/config/java.sh"

find_maven() {
  command -v mvn >/dev/null || fail "Cannot find mvn, which builds Penstock: install Maven 3.8 or newer."
}

# Runs Maven, and shows its output only if it fails.
build_quietly() {
  find_maven
  local output
  output=$(cd "$root" && mvn --batch-mode --quiet "$@" 2>&1 </dev/null) ||
    fail "$output"$'\n'"Cannot build Penstock: Maven's output above says why."
}
