package language

import "strings"

// builtIn is the table of languages. Where several read one extension, a source
// that names no language gets the first that compiles it.
//
// No flag here may change what a program means or how fast it can run.
func builtIn() []*Language {
	return []*Language{
		cpp("cpp", "17", "cpp17"), cpp("cpp20", "20"), cpp("cpp14", "14"), cpp("cpp11", "11"),
		{
			ID: "c", Name: "C", Family: "c", Extensions: []string{".c"},
			Compiler: "gcc",
			Compile:  words("{compiler} -std=gnu17", gccFlags, gccLink, "-lm"),
			Run:      native, Sample: cSum,
		},
		{
			ID: "java", Name: "Java", Family: "java", Extensions: []string{".java"},
			Compiler: "javac", Runtime: "java",
			Compile: words("{compiler} {fast}", quickJVM, javacFlags),
			Run:     words(jvm, "-cp {program} {class}"),
			Paths:   jvmPaths, ExtraMemoryMiB: 64, OutOfMemory: jvmOutOfMemory,
			Sample: javaSum, warm: []*warmUp{javaWarmUp},
		},
		python("python", "Python 3", "python3", "python3"), python("pypy", "PyPy 3", "pypy3", "pypy3"),
		{
			ID: "go", Name: "Go", Family: "go", Extensions: []string{".go"},
			Compiler: "go",
			Compile:  words(goBuild),
			Run:      native,
			// The cache is read-only, and the index of packages would have to be written.
			Env:   words("GOCACHE={cache} CGO_ENABLED=0 GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false GOMAXPROCS=2 GODEBUG=goindex=0"),
			Paths: words("src pkg go.env VERSION"), OutOfMemory: "runtime: out of memory",
			homes:  []string{"/usr/local/go/bin"},
			Sample: goSum, warm: []*warmUp{{file: "main.go", source: goSample, command: words(goBuild), required: true}},
		},
		{
			ID: "rust", Name: "Rust", Family: "rust", Extensions: []string{".rs"},
			Compiler: "rustc",
			Compile: words("{compiler} --edition=2021 -O -C target-feature=+crt-static -C strip=symbols --cfg ONLINE_JUDGE",
				"--crate-name main -o main {entry}"),
			Run: native, OutOfMemory: "memory allocation of ", Sample: rustSum,
			homes: []string{"$HOME/.rustup/toolchains/*/bin", "$RUSTUP_HOME/toolchains/*/bin"},
		},
		{
			ID: "javascript", Name: "JavaScript", Family: "javascript", Extensions: []string{".js", ".mjs", ".cjs"},
			Runtime: "node",
			Compile: words("{runtime} --check {entry}"),
			// V8 counts its stack in KiB, and needs some of the real one to spare.
			Run:            words("{runtime} --max-old-space-size={memory} --stack-size={stack}000 {program}/{entry}"),
			ExtraMemoryMiB: 32, OutOfMemory: "heap out of memory", Sample: javascriptSum,
		},
		{
			ID: "kotlin", Name: "Kotlin", Family: "kotlin", Extensions: []string{".kt"},
			Compiler: "kotlinc", Runtime: "java",
			Compile: words("{compiler} {fast}", quickJVM, kotlincFlags),
			Run:     words(jvm, "-jar {program}/main.jar"),
			Env:     []string{"JAVACMD={runtime}"},
			Paths:   append(words("build.txt"), jvmPaths...), ExtraMemoryMiB: 64, OutOfMemory: jvmOutOfMemory,
			Sample: kotlinSum, warm: []*warmUp{kotlinWarmUp},
		},
		{
			ID: "pascal", Name: "Pascal", Family: "pascal", Extensions: []string{".pas", ".pp"},
			Compiler: "fpc",
			Compile:  words("{compiler} -O2 -XS -l- -v0ew -dONLINE_JUDGE -omain {entry}"),
			Run:      native,
			Paths:    words("/etc/fpc*.cfg"), Sample: pascalSum,
		},
		{
			ID: "bash", Name: "Bash", Family: "bash", Extensions: []string{".sh"},
			Runtime: "bash",
			Compile: words("{runtime} -n {entry}"),
			Run:     words("{runtime} {program}/{entry}"), Sample: bashSum,
		},
	}
}

// scripted builds and runs a jury program that brings its own scripts.
func scripted() *Language {
	return &Language{
		ID: "scripted", Name: "build and run scripts", Runtime: "sh",
		Compile: []string{"{runtime}", "-c", "test ! -e build || ./build && test -e run"},
		Run:     []string{"{runtime}", "-c", `cd {program} && ./run "$@"`, "run"},
	}
}

func words(texts ...string) []string { return strings.Fields(strings.Join(texts, " ")) }

var native = []string{"{program}/main"}

const (
	gccFlags = "-O2 -pipe -pthread -DONLINE_JUDGE -idirafter ."
	// A static program starts in half the time. Before glibc 2.34 its threads need all of libpthread.
	gccLink = "-static -s -Wl,--build-id=none {linker} -o main {sources} -Wl,--whole-archive -lpthread -Wl,--no-whole-archive"
)

func python(id, name, runtime string, aliases ...string) *Language {
	return &Language{
		ID: id, Name: name, Family: "python", Extensions: []string{".py", ".py3"},
		Runtime: runtime,
		Compile: []string{"{runtime}", "-ISc", pythonSyntaxCheck, "{entry}"},
		Run:     words("{runtime} {program}/{entry}"),
		// Idle worker threads would spin, and be billed. PyPy warns when it has to guess its nursery.
		// Since 2022 Python refuses to read or print numbers of over 4,300 digits, unless told otherwise.
		Env:   words("PYTHONUTF8=1 PYTHONINTMAXSTRDIGITS=0 OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 PYPY_GC_NURSERY=4MB"),
		Paths: words("pyvenv.cfg /etc/" + runtime + "*"), OutOfMemory: "MemoryError", Sample: pythonSum,
		aliases: aliases, homes: []string{"$HOME/.pyenv/versions/*/bin"},
	}
}

const pythonSyntaxCheck = `import sys
sys.tracebacklimit = 0
compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")`

const (
	// The old generation is most of the heap, so that one large array fits.
	jvm = "{runtime} {fast} -XX:+UseSerialGC -XX:NewRatio=7 -XX:-UsePerfData -Xms{memory}m -Xmx{memory}m -Xss{stack}m " +
		"-Dfile.encoding=UTF-8 -DONLINE_JUDGE=true"
	jvmOutOfMemory = "java.lang.OutOfMemoryError"
	// quickJVM tunes a compiler's own JVM for a short life.
	quickJVM   = "-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -J-XX:-UsePerfData -J-Xms128m -J-Xmx768m -J-Xss16m"
	javacFlags = "-proc:none -encoding UTF-8 -d . {sources}"
	goBuild    = "{compiler} build -ldflags=-s -o main {sources}"
	// kotlinc starts its JVM with -noverify, and the JVM's complaint would pass for the compiler's.
	kotlincFlags = "-J-XX:-PrintWarnings -nowarn -include-runtime -d main.jar {sources}"
)

var jvmPaths = words("conf release /etc/java*")

// javaWarmUp saves the JDK's classes that javac loads, and those that usual
// programs load, ready to map. The JVM would report a stale archive on standard output.
var javaWarmUp = &warmUp{
	file: "Main.java", source: javaSample,
	command: []string{"/bin/sh", "-ec", `
		"$1" -J-XX:DumpLoadedClassList=compile -proc:none -encoding UTF-8 -d . Main.java
		"$2" -XX:DumpLoadedClassList=run Main
		rm *.class
		for use in compile run; do
			"$2" -Xshare:dump -Xmx256m -XX:SharedClassListFile=$use -XX:SharedArchiveFile={cache}/$use.jsa
		done`, "sh", "{compiler}", "{runtime}"},
	flags:    words("-J-XX:SharedArchiveFile={cache}/compile.jsa -J-Xlog:disable"),
	runFlags: words("-XX:SharedArchiveFile={cache}/run.jsa -Xlog:disable"),
}

var kotlinWarmUp = &warmUp{
	file: "main.kt", source: kotlinSample,
	command: words("{compiler} -J-XX:ArchiveClassesAtExit={cache}/compile.jsa", quickJVM, kotlincFlags),
	flags:   words("-J-XX:SharedArchiveFile={cache}/compile.jsa -J-Xlog:disable"),
}
