package statement

import (
	"strings"

	"golang.org/x/net/html"
)

// mathSymbols spell commands as text. Others, such as \max, show their own name.
var mathSymbols = table(`
	le=_≤_ leq=_≤_ leqslant=_≤_ ge=_≥_ geq=_≥_ geqslant=_≥_ ne=_≠_ neq=_≠_ lt=_<_ gt=_>_ ll=_≪_ gg=_≫_
	approx=_≈_ equiv=_≡_ sim=_∼_ in=_∈_ notin=_∉_ subset=_⊂_ subseteq=_⊆_ cup=_∪_ cap=_∩_ setminus=_∖_
	cdot=_·_ times=_×_ div=_÷_ pm=± oplus=_⊕_ otimes=_⊗_ land=_∧_ wedge=_∧_ lor=_∨_ vee=_∨_ neg=¬ lnot=¬ not=¬
	to=_→_ rightarrow=_→_ leftarrow=_←_ gets=_←_ leftrightarrow=_↔_ Rightarrow=_⇒_ implies=_⇒_ iff=_⇔_
	uparrow=↑ downarrow=↓ mid=_|_ vert=| lvert=| rvert=| |=‖ bmod=_mod_ mod=_mod_ choose=_choose_ over=_/_
	dots=… ldots=… cdots=⋯ vdots=⋮ ddots=⋱ infty=∞ sum=∑ prod=∏ int=∫ forall=∀ exists=∃ emptyset=∅ varnothing=∅
	lfloor=⌊ rfloor=⌋ lceil=⌈ rceil=⌉ langle=⟨ rangle=⟩ lbrace={ rbrace=} circ=∘ prime=′ ast=* star=⋆ ell=ℓ
	angle=∠ perp=⊥ triangle=△ backslash=\ colon=: quad=__ qquad=____ ,=_ ;=_ :=_ !=
	alpha=α beta=β gamma=γ delta=δ epsilon=ϵ varepsilon=ε zeta=ζ eta=η theta=θ kappa=κ lambda=λ mu=μ nu=ν xi=ξ
	pi=π rho=ρ sigma=σ tau=τ phi=ϕ varphi=φ chi=χ psi=ψ omega=ω
	Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Pi=Π Sigma=Σ Phi=Φ Psi=Ψ Omega=Ω
	left= right= big= Big= bigl= bigr= Bigl= Bigr= bigg= Bigg= limits= displaystyle= textstyle= rm= bf= it= tt=
	mathbb= mathcal= mathit= boldsymbol= hline=`)

// mathForms spell commands with arguments, each # being one.
var mathForms = map[string]string{
	"frac": "#/#", "dfrac": "#/#", "tfrac": "#/#", "cfrac": "#/#", "sqrt": "√#", "binom": "C(#, #)", "pmod": " (mod #)",
}

// table reads "name=value" words, in whose values _ is a space.
func table(words string) map[string]string {
	m := map[string]string{}
	for word := range strings.FieldsSeq(words) {
		split := strings.Index(word[1:], "=") + 1
		m[word[:split]] = strings.ReplaceAll(word[split+1:], "_", " ")
	}
	return m
}

// plainFormula appends to n a rendering of tex that needs no script and no font.
func plainFormula(n *html.Node, tex string, italic bool, depth int) {
	if depth > maxDepth {
		n.AppendChild(text(tex))
		return
	}
	wrap := func(tag, inner string, italic bool) {
		child := element(tag, nil)
		plainFormula(child, inner, italic, depth+1)
		n.AppendChild(child)
	}
	for s := scanner(tex); s != ""; {
		switch c := s[0]; {
		case c == '{':
			plainFormula(n, s.argument(), italic, depth+1)
		case c == '^' || c == '_':
			s.next()
			wrap(map[byte]string{'^': "sup", '_': "sub"}[c], s.argument(), italic)
		case c == '$': // inside \text
			s.next()
			italic = !italic
		case c == '&' || c == '~':
			s.next()
			n.AppendChild(text(" "))
		case isLetter(c) && italic:
			n.AppendChild(element("i", nil, text(s.while(isLetter))))
		case c != '\\':
			n.AppendChild(text(s.next() + s.while(isDigit)))
		default:
			switch name := s.command(); {
			case name == `\`:
				n.AppendChild(element("br", nil))
			case name == "begin" || name == "end":
				n.AppendChild(text(bracket(name, &s)))
			case name == "texttt" || name == "mathtt":
				wrap("code", s.argument(), false)
			case name == "mathbf" || name == "textbf":
				wrap("b", s.argument(), false)
			case name == "mathrm" || name == "operatorname" || strings.HasPrefix(name, "text") && name != "textstyle":
				wrap("span", s.argument(), false)
			default:
				plainCommand(n, name, &s, depth)
			}
		}
	}
}

func plainCommand(n *html.Node, name string, s *scanner, depth int) {
	form, hasArguments := mathForms[name]
	if !hasArguments {
		symbol, known := mathSymbols[name]
		if !known {
			symbol = name
		}
		n.AppendChild(text(symbol))
		return
	}
	if degree := s.option(); degree != "" {
		n.AppendChild(element("sup", nil, text(degree)))
	}
	for i, literal := range strings.Split(form, "#") {
		if i > 0 {
			argument := s.argument()
			if len(argument) > 1 && strings.Trim(argument, "0123456789") != "" && !strings.Contains(form, "(") {
				argument = "(" + argument + ")"
			}
			plainFormula(n, argument, true, depth+1)
		}
		n.AppendChild(text(literal))
	}
}

// bracket reads the head or foot of an environment, and returns what stands for it.
func bracket(command string, s *scanner) string {
	name := s.argument()
	if command == "begin" && name == "array" {
		s.argument()
	}
	if !strings.HasSuffix(name, "matrix") {
		return ""
	}
	return map[string]string{"begin": "[", "end": "]"}[command]
}
