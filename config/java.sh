# shellcheck shell=bash
# Finds Java and starts Penstock on it, in a checkout and in the release archive alike.

fail() {
  echo "$1" >&2
  exit 2
}

# Sets $java, $java_major and $java_build.
find_java() {
  java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") ||
    fail "Cannot find java${JAVA_HOME:+ in $JAVA_HOME/bin}: install JDK 17 or newer, or point JAVA_HOME at one."
  # Reading the JDK's release file is much quicker than starting a JVM to ask.
  local release pattern='(JAVA_VERSION=|version )"(1\.)?([0-9]+)'
  release=$(cat "$(dirname "$(readlink -f "$java" 2>/dev/null)")/../release" 2>/dev/null) || true
  [[ $release =~ $pattern || $("$java" -version 2>&1) =~ $pattern ]] ||
    fail "Cannot run $java: install JDK 17 or newer, or point JAVA_HOME at one."
  java_major=${BASH_REMATCH[3]}
  java_build="$(readlink -f "$java" 2>/dev/null) $release" || true
  ((java_major >= 17)) ||
    fail "Cannot run on Java $java_major: install JDK 17 or newer, or point JAVA_HOME at one."
}

# Prints the classes that a run loads, as the class path names them.
class_list() {
  gzip -dc "$(dirname "${BASH_SOURCE[0]}")/classes.gz"
}

# Makes a class-data archive, which halves the time of a start. Where that fails the file stays empty, so that it is not tried again.
make_archive() {
  local archive=$1 class_path=$2 draft=$1.$$
  [[ ! -t 2 ]] || echo "Preparing Penstock for this Java, which is done once." >&2
  class_list >"$draft.list"
  if ! JAVA_TOOL_OPTIONS='' JDK_JAVA_OPTIONS='' "$java" -Xshare:dump -XX:+UseParallelGC -XX:SharedClassListFile="$draft.list" -XX:SharedArchiveFile="$draft" \
    -cp "$class_path" &>/dev/null; then
    rm -f "$draft"
    : >"$draft"
  fi
  rm -f "$draft.list" "$(dirname "$archive")"/classes-*.{jsa,size}
  sync "$draft"
  wc -c <"$draft" >"${archive%.jsa}.size"
  mv -f "$draft" "$archive"
}

# Takes the archive and the jar. The JVM crashes on one that is cut short, as by a copy that was interrupted.
is_current() {
  [[ ! $1 -ot $2 && -f ${1%.jsa}.size && $(wc -c <"$1") == "$(<"${1%.jsa}.size")" ]]
}

# Takes a folder for the class-data archive, the class path, and then Penstock's arguments. Call find_java first.
launch() {
  local folder=$1 class_path=$2 key package
  shift 2
  local options=(-XX:MetaspaceSize=128m -Djdk.console=java.base -XX:+ExitOnOutOfMemoryError)
  local chosen="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${PENSTOCK_JAVA_OPTS:-}"

  # An archive suits only the Java and the jars that it was made from. Making one takes ten seconds and much memory, so no service does.
  key=$(cksum <<<"$java_build $class_path")
  local archive=$folder/classes-${key%% *}.jsa jar=${class_path%%:*}
  if [[ -w $folder ]] && [[ ${built:-} || -t 2 || ${1:-} == --version ]] && ! is_current "$archive" "$jar"; then
    make_archive "$archive" "$class_path" || true
  fi
  if [[ -s $archive ]] && is_current "$archive" "$jar"; then
    # Moving it to a random address would copy all of its 100 MB.
    options+=(-XX:SharedArchiveFile="$archive" '-Xlog:cds*=off' -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0)
  fi

  # The heap may take half of the machine's or the container's memory, which the JVM knows best. With its young part bounded, only large
  # rows make it grow so far.
  local half=(-XX:MaxRAMPercentage=50 -XX:+UseCompressedOops)
  if [[ ! $chosen =~ -Xm[xsn]|MaxRAM|HeapSize|NewSize ]]; then
    options+=("${half[@]}")
    if [[ $("$java" "${half[@]}" -XX:+PrintCommandLineFlags -version 2>&1) =~ -XX:MaxHeapSize=([0-9]+) ]] && ((BASH_REMATCH[1] > 768 << 20)); then
      options+=(-Xmn256m -Xms384m)
    fi
  fi
  # What Flink's own scripts open to it.
  for package in java.{io,lang,lang.reflect,net,nio,text,time,util,util.concurrent{,.atomic,.locks}} sun.nio.ch; do
    options+=("--add-opens=java.base/$package=ALL-UNNAMED")
  done
  # The JVM refuses two collectors, so a user's choice replaces ours.
  if [[ ! $chosen =~ -XX:\+Use[A-Za-z0-9]+GC ]]; then
    # What outlives one collection is a batch that will be gone by the next, so large survivor spaces would only make them more frequent.
    options+=(-XX:+UseParallelGC -XX:MinSurvivorRatio=16 -XX:InitialSurvivorRatio=16)
  fi
  if [[ ${1:-} =~ ^(run|copy|restore|drill|verify|cutover|backup)$ ]]; then
    # Deep inlining of Flink's operator chain takes the compiler a fifth of two cores during a catch-up, and gains less.
    options+=(-XX:MaxInlineLevel=6 -XX:FreqInlineSize=120 -XX:InlineSmallCode=1000)
    # By the usual thresholds it would spend the first seconds on code that only starts Flink.
    options+=(-XX:Tier4InvocationThreshold=50000 -XX:Tier4MinInvocationThreshold=6000 -XX:Tier4CompileThreshold=100000)
    options+=(-XX:Tier4BackEdgeThreshold=400000)
    if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
      options+=(-XX:+UseTransparentHugePages)
    fi
  else
    options+=(-XX:TieredStopAtLevel=1)
  fi
  # Flink uses sun.misc.Unsafe and native libraries, which draw warnings from JDK 24 on.
  ((java_major < 23)) || options+=(--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED)

  # Messages print commands to paste, so they call the launcher as the user did.
  [[ $(command -v penstock) -ef $0 ]] || options+=("-Dpenstock.command=$0")

  # Whatever Flink, RocksDB, Log4j or the JVM itself writes is private. A backup that the user shares is not.
  options+=("-Dpenstock.umask=$(umask)")
  umask 077

  set -f
  # shellcheck disable=SC2086 # The variable holds a list of options.
  exec "$java" "${options[@]}" ${PENSTOCK_JAVA_OPTS:-} -cp "$class_path" io.penstock.job.Main "$@"
}
