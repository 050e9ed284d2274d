package language

// These programs read two integers and print their sum.
const (
	cSum      = "#include <stdio.h>\nint main() { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a + b); }\n"
	cppSum    = "#include <cstdio>\nint main() { int a, b; if (std::scanf(\"%d %d\", &a, &b) == 2) std::printf(\"%d\\n\", a + b); }\n"
	pythonSum = "print(sum(map(int, input().split())))\n"
	javaSum   = `public class Main {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(in.nextInt() + in.nextInt());
    }
}
`
	goSum   = "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }\n"
	rustSum = `fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    println!("{}", line.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>());
}
`
	javascriptSum = "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);\nconsole.log(a + b);\n"
	kotlinSum     = "fun main() { println(readLine()!!.trim().split(\" \").map { it.toInt() }.sum()) }\n"
	pascalSum     = "var a, b: longint;\nbegin read(a, b); writeln(a + b) end.\n"
	bashSum       = "read a b\necho $((a + b))\n"
)
