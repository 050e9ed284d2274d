package language

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// javaToken matches comments and literals, so that they can be dropped, and the words and marks that give a source its outline.
var javaToken = regexp.MustCompile(`(?s)//[^\r\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\pL\pN_$.]+|[{}(;]`)

// javaOutline is what must be known of a Java file before it is compiled.
type javaOutline struct {
	public string   // the public top-level type, which names the file
	mains  []string // the binary names of the types with a main method, static ones first
}

func outlineJava(f File) (outline javaOutline) {
	var (
		prefix    string   // the package, with its dot
		enclosing []string // the type that each open brace starts, or ""
		statement []string // the tokens since the last brace or semicolon
	)
	for _, token := range javaToken.FindAllString(string(f.Data), -1) {
		switch token[0] {
		case '/', '"', '\'':
			continue
		case '(':
			if n := len(statement); n >= 2 && statement[n-2] == "void" && statement[n-1] == "main" && !slices.Contains(enclosing, "") {
				name := prefix + cmp.Or(strings.Join(enclosing, "$"), "Main")
				if slices.Contains(statement, "static") && !slices.Contains(statement, "private") {
					outline.mains = slices.Insert(outline.mains, 0, name)
				} else {
					outline.mains = append(outline.mains, name)
				}
			}
			statement = append(statement, token)
			continue
		case ';':
			if len(statement) > 1 && statement[0] == "package" {
				prefix = strings.Join(statement[1:], "") + "."
			}
		case '{':
			name := declaredType(statement)
			if len(enclosing) == 0 && slices.Contains(statement, "public") {
				outline.public = cmp.Or(outline.public, name)
			}
			enclosing = append(enclosing, name)
		case '}':
			enclosing = enclosing[:max(len(enclosing)-1, 0)]
		default:
			statement = append(statement, token)
			continue
		}
		statement = statement[:0]
	}
	return outline
}

func declaredType(statement []string) string {
	for i := 1; i < len(statement); i++ {
		if slices.Contains([]string{"class", "interface", "enum", "record"}, statement[i-1]) && statement[i] != "(" {
			return statement[i]
		}
	}
	return ""
}

// javaFileName is the name that javac demands for a file.
func javaFileName(f File) string {
	const longestName = 200
	public := outlineJava(f).public
	if public == "" || len(public) > longestName || strings.Contains(public, ".") {
		if f.Name != "main.java" {
			return f.Name
		}
		public = "Main"
	}
	return path.Join(path.Dir(f.Name), public+".java")
}

// javaMainClass picks the class to start, from sources that have the likeliest entry first.
func javaMainClass(sources []File, entry string) string {
	var jury, own []string
	for _, f := range sources {
		outline := outlineJava(f)
		// Of several in one file, the file's own class is meant.
		if i := slices.IndexFunc(outline.mains, func(name string) bool {
			return name[strings.LastIndexByte(name, '.')+1:]+".java" == path.Base(f.Name)
		}); i > 0 {
			outline.mains[0], outline.mains[i] = outline.mains[i], outline.mains[0]
		}
		if f.Jury {
			jury = append(jury, outline.mains...)
		} else {
			own = append(own, outline.mains...)
		}
	}
	if len(jury) == 0 && slices.Contains(own, entry) {
		return entry
	}
	return cmp.Or(append(jury, own...)...)
}
