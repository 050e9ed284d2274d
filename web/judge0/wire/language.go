package wire

import "slices"

// MultiFile is the id of a program that brings its own scripts.
const MultiFile = 89

// Language is one of Judge0's languages. Its name is Judge0's, whatever version is installed.
type Language struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Own is the id of gavel's language that serves it.
	Own        string `json:"-"`
	SourceFile string `json:"-"`
}

// Languages lists those of Judge0 1.13.1 and, from id 90, those of later releases.
var Languages = []Language{
	{46, "Bash (5.0.0)", "bash", "script.sh"},
	{48, "C (GCC 7.4.0)", "c", "main.c"},
	{49, "C (GCC 8.3.0)", "c", "main.c"},
	{50, "C (GCC 9.2.0)", "c", "main.c"},
	{75, "C (Clang 7.0.1)", "c", "main.c"},
	{103, "C (GCC 14.1.0)", "c", "main.c"},
	{104, "C (Clang 18.1.8)", "c", "main.c"},
	{110, "C (Clang 19.1.7)", "c", "main.c"},
	{52, "C++ (GCC 7.4.0)", "cpp", "main.cpp"},
	{53, "C++ (GCC 8.3.0)", "cpp", "main.cpp"},
	{54, "C++ (GCC 9.2.0)", "cpp", "main.cpp"},
	{76, "C++ (Clang 7.0.1)", "cpp", "main.cpp"},
	{105, "C++ (GCC 14.1.0)", "cpp", "main.cpp"},
	{60, "Go (1.13.5)", "go", "main.go"},
	{95, "Go (1.18.5)", "go", "main.go"},
	{106, "Go (1.22.0)", "go", "main.go"},
	{107, "Go (1.23.5)", "go", "main.go"},
	{62, "Java (OpenJDK 13.0.1)", "java", "Main.java"},
	{91, "Java (JDK 17.0.6)", "java", "Main.java"},
	{63, "JavaScript (Node.js 12.14.0)", "javascript", "script.js"},
	{93, "JavaScript (Node.js 18.15.0)", "javascript", "script.js"},
	{97, "JavaScript (Node.js 20.17.0)", "javascript", "script.js"},
	{102, "JavaScript (Node.js 22.08.0)", "javascript", "script.js"},
	{78, "Kotlin (1.3.70)", "kotlin", "Main.kt"},
	{111, "Kotlin (2.1.10)", "kotlin", "Main.kt"},
	{MultiFile, "Multi-file program", "bash", ""},
	{67, "Pascal (FPC 3.0.4)", "pascal", "main.pas"},
	{71, "Python (3.8.1)", "python", "script.py"},
	{92, "Python (3.11.2)", "python", "script.py"},
	{100, "Python (3.12.5)", "python", "script.py"},
	{109, "Python (3.13.2)", "python", "script.py"},
	{113, "Python (3.14.0)", "python", "script.py"},
	{73, "Rust (1.40.0)", "rust", "main.rs"},
	{108, "Rust (1.85.0)", "rust", "main.rs"},

	// These are served once the configuration adds a language with that id.
	{51, "C# (Mono 6.6.0.161)", "csharp", "Main.cs"},
	{61, "Haskell (GHC 8.8.1)", "haskell", "main.hs"},
	{64, "Lua (5.3.5)", "lua", "script.lua"},
	{85, "Perl (5.28.1)", "perl", "script.pl"},
	{68, "PHP (7.4.1)", "php", "script.php"},
	{98, "PHP (8.3.11)", "php", "script.php"},
	{70, "Python (2.7.17)", "python2", "script.py"},
	{72, "Ruby (2.7.0)", "ruby", "script.rb"},
	{74, "TypeScript (3.7.4)", "typescript", "script.ts"},
	{101, "TypeScript (5.6.2)", "typescript", "script.ts"},
}

// LanguageOf finds a language. For an unknown id it has only that.
func LanguageOf(id int) Language {
	if i := slices.IndexFunc(Languages, func(l Language) bool { return l.ID == id }); i >= 0 {
		return Languages[i]
	}
	return Language{ID: id}
}
