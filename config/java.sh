# shellcheck shell=bash
# Finds Java and starts Penstock on it, in a checkout and in the release archive alike.

fail() {
  echo "$1" >&2
  exit 2
}

# Sets $java and $java_major.
find_java() {
  java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") ||
    fail "Cannot find java${JAVA_HOME:+ in $JAVA_HOME/bin}: install JDK 17 or newer, or point JAVA_HOME at one."
  # Reading the JDK's release file is much quicker than starting a JVM to ask.
  local release pattern='(JAVA_VERSION=|version )"(1\.)?([0-9]+)'
  release=$(cat "$(dirname "$(readlink -f "$java" 2>/dev/null)")/../release" 2>/dev/null) || true
  [[ $release =~ $pattern || $("$java" -version 2>&1) =~ $pattern ]] ||
    fail "Cannot run $java: install JDK 17 or newer, or point JAVA_HOME at one."
  java_major=${BASH_REMATCH[3]}
  ((java_major >= 17)) ||
    fail "Cannot run on Java $java_major: install JDK 17 or newer, or point JAVA_HOME at one."
}

# Takes the class path, then Penstock's arguments. Call find_java first.
launch() {
  local class_path=$1 package
  shift
  local options=(-Xmx512m -XX:MetaspaceSize=128m -Djdk.console=java.base -XX:+ExitOnOutOfMemoryError)
  # What Flink's own scripts open to it.
  for package in java.{io,lang,lang.reflect,net,nio,text,time,util,util.concurrent{,.atomic,.locks}} sun.nio.ch; do
    options+=("--add-opens=java.base/$package=ALL-UNNAMED")
  done
  # The JVM refuses two collectors, so a user's choice replaces ours.
  [[ ${PENSTOCK_JAVA_OPTS:-} =~ -XX:\+Use[A-Za-z0-9]+GC ]] || options+=(-XX:+UseParallelGC)
  if [[ ${1:-} =~ ^(run|copy|restore|drill|verify|cutover|backup)$ ]]; then
    # Deep inlining of Flink's operator chain takes the compiler a fifth of two cores during a catch-up, and gains less.
    options+=(-XX:MaxInlineLevel=6 -XX:FreqInlineSize=120 -XX:InlineSmallCode=1000)
    if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
      options+=(-XX:+UseTransparentHugePages)
    fi
  else
    options+=(-XX:TieredStopAtLevel=1)
  fi
  # Flink uses sun.misc.Unsafe and native libraries, which draw warnings from JDK 24 on.
  ((java_major < 23)) || options+=(--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED)

  # Whatever Flink, RocksDB, Log4j or the JVM itself writes is private. A backup that the user shares is not.
  options+=("-Dpenstock.umask=$(umask)")
  umask 077

  set -f
  # shellcheck disable=SC2086 # The variable holds a list of options.
  exec "$java" "${options[@]}" ${PENSTOCK_JAVA_OPTS:-} -cp "$class_path" io.penstock.job.Main "$@"
}
