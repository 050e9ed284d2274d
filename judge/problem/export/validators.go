package export

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/problem"
)

// adapter is a Kattis output validator that speaks the other protocols and comparison rules.
//
//go:embed adapter.py
var adapter string

//go:embed rules.py
var adapterRules string

// buildWrapped builds the programs that a validator wraps, each in a folder of its
// own. Until then their files carry a prefix, as some judges refuse folders here.
const buildWrapped = shell + `for role in checker interactor validator; do
	for file in "$role"-*; do
		[ -e "$file" ] || continue 2
		mkdir -p "$role"
		cp -RL "$file" "$role/${file#*-}"
	done
	(cd "$role" && chmod +x ./* && if [ -f build ]; then ./build; fi)
done
`

func needsAdapter(p *problem.Problem) bool {
	if decider := cmp.Or(p.Interactor, p.Checker); decider != nil {
		return decider.Protocol != problem.Kattis
	}
	for t := range p.Tests.All() {
		if t.Comparison.Rule != problem.Tokens {
			return true
		}
	}
	return false
}

func (b *builder) addOutputValidator() {
	const folder = "output_validator/"
	p := b.source
	checkerAt, interactorAt := folder, folder
	if b.adapted {
		b.extended, checkerAt, interactorAt = true, folder+"checker-", folder+"interactor-"
		b.write(folder+"build", buildWrapped)
		b.write(folder+"run", shell+findHere+`exec python3 -B "$here/adapter.py" "$@"`+"\n")
		b.write(folder+"adapter.py", adapter)
		b.write(folder+"rules.py", adapterRules)
	} else if p.Interactor != nil && p.Checker != nil {
		b.extended, checkerAt = true, "gavel/checker/" // the interactor decides alone
	}
	if p.Checker != nil {
		b.kept.Checker = b.placeJuryProgram(checkerAt, p.Checker, b.adapted)
	}
	if p.Interactor != nil {
		b.kept.Interactor = b.placeJuryProgram(interactorAt, p.Interactor, b.adapted)
	}
}

// outputValidatorArgs are a test's arguments. Scored means that its group allows a partial score.
func (b *builder) outputValidatorArgs(t *problem.Test, scored bool) []string {
	p := b.source
	judged := p.Checker != nil || p.Interactor != nil
	flags := t.CheckerArgs
	if !judged {
		flags = tokenFlags(t.Comparison)
	}
	if !b.adapted {
		return flags
	}

	var args []string
	if p.Interactor != nil {
		args = append(args, "interactor="+string(p.Interactor.Protocol))
	}
	if p.Passes > 1 {
		args = append(args, "passes="+strconv.Itoa(p.Passes))
	}
	if p.Checker != nil {
		args = append(args, "checker="+string(p.Checker.Protocol))
	} else {
		args = append(args, "rule="+string(t.Comparison.Rule))
	}
	if judged {
		points := t.Points
		if cmp.Or(p.Checker, p.Interactor).Percent {
			points = 100
		}
		args = append(args, "points="+decimal(points), "partial="+strconv.FormatBool(scored))
	}
	return append(args, flags...)
}

func tokenFlags(c problem.Comparison) (flags []string) {
	if c.Rule != problem.Tokens {
		return nil
	}
	if !c.IgnoreCase {
		flags = append(flags, "case_sensitive")
	}
	if c.StrictSpace {
		flags = append(flags, "space_change_sensitive")
	}
	if c.AbsoluteTolerance != nil {
		flags = append(flags, "float_absolute_tolerance", decimal(*c.AbsoluteTolerance))
	}
	if c.RelativeTolerance != nil {
		flags = append(flags, "float_relative_tolerance", decimal(*c.RelativeTolerance))
	}
	return flags
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func (b *builder) addInputValidators() {
	b.kept.InputValidators, b.validatorNames = nil, map[string]string{}
	for _, v := range b.source.InputValidators {
		folder := b.claim("input_validators/"+safeName(strings.ReplaceAll(stem(v.Name), ".", "_"))) + "/"
		b.validatorNames[v.Name] = path.Base(folder)
		adapted := v.Protocol != problem.Kattis
		if adapted { // it accepts with exit status 0
			b.extended = true
			b.write(folder+"build", buildWrapped)
			b.write(folder+"run", shell+findHere+`"$here/validator/run" "$@" || exit 43`+"\nexit 42\n")
			folder += "validator-"
		}
		b.kept.InputValidators = append(b.kept.InputValidators, *b.placeJuryProgram(folder, &v, adapted))
	}
	if len(b.source.InputValidators) == 0 {
		b.write("input_validators/any_input.c", "// The format needs an input validator, and this problem has none.\nint main(void) { return 42; }\n")
	}
}

// inputValidatorArgs leaves out the submission's arguments, which the format adds itself.
func (b *builder) inputValidatorArgs(t *problem.Test) any {
	byName := map[string][]string{}
	for name, exported := range b.validatorNames {
		args, own := t.ValidatorArgs[name]
		if !own {
			args = t.ValidatorArgs[""]
		}
		if n := len(args) - len(t.Args); n >= 0 && slices.Equal(args[n:], t.Args) {
			args = args[:n]
		}
		if len(args) > 0 {
			byName[exported] = args
		}
	}
	if len(byName) == 0 {
		return nil
	}
	return byName
}
