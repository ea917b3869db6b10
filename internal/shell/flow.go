package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Every branch is taken to run, because the hook cannot know which one will.
// Conditions matter only for what they leave in variables and the directory.

type exit int

const (
	carriesOn exit = iota
	leavesBlock
	leavesShell
)

// result is what a statement leaves for those around it.
type result struct {
	out             string
	exit            exit
	isTest          bool     // it may well fail; other commands are taken to succeed
	ifTrue, ifFalse []string // variables that cannot be empty after success, and after failure
	strandedIn      string   // where the shell stays if a doubtful cd fails
}

type function struct {
	body       *syntax.Stmt
	text       string
	running    bool
	forks      int // the analysis's counts when it was entered
	conditions int
	locals     []change
}

// output gathers what the statements of a list print.
type output struct{ pieces []string }

func (o *output) add(out string) {
	if n := len(o.pieces); out != "" && (n == 0 || out != unknownLine || o.pieces[n-1] != out) {
		o.pieces = append(o.pieces, out)
	}
}

func (o *output) String() string { return strings.Join(o.pieces, "") }

func (a *Analysis) list(stmts []*syntax.Stmt) result {
	var last result
	var out output
	ending := carriesOn
	for i, stmt := range stmts {
		last = a.stmt(stmt)
		out.add(last.out)
		ending = max(ending, last.exit)
		switch {
		case i == len(stmts)-1:
		case a.isOn(keyErrexit):
			if _, chained := stmt.Cmd.(*syntax.BinaryCmd); !chained {
				a.assume(last.ifTrue)
			}
		case last.strandedIn != "":
			a.set(keyDir, a.lookup(keyDir).or(variable{values: []string{last.strandedIn}}).values...)
		}
	}
	last.out, last.exit = out.String(), ending
	return last
}

func (a *Analysis) stmt(s *syntax.Stmt) (r result) {
	if s == nil || !a.enter() {
		return r
	}
	defer a.leave()
	outer := a.source
	if _, compound := s.Cmd.(*syntax.BinaryCmd); !compound {
		a.source = a.fragment(s)
	}
	if s.Background || s.Coprocess || s.Disown {
		a.subshell(func() {
			a.forks++
			r.out = a.redirected(s).out
		})
	} else {
		r = a.redirected(s)
	}
	a.source = outer
	if s.Negated {
		r.ifTrue, r.ifFalse, r.isTest = r.ifFalse, r.ifTrue, true
	}
	return r
}

func (a *Analysis) redirected(s *syntax.Stmt) (r result) {
	a.eachWorld(func() {
		outerStdin := a.stdin
		sink := a.redirects(s.Redirs)
		now := a.command(s.Cmd)
		now.out = a.deliver(sink, now.out)
		a.stdin = outerStdin
		if a.world > 0 {
			now.out = r.out + now.out
			now.ifTrue, now.ifFalse = append(now.ifTrue, r.ifTrue...), append(now.ifFalse, r.ifFalse...)
		}
		r = now
	})
	return r
}

func (a *Analysis) command(cmd syntax.Command) (r result) {
	switch c := cmd.(type) {
	case nil:
		r.out = a.stdin // as in $(< file)
	case *syntax.CallExpr:
		return a.call(c)
	case *syntax.BinaryCmd:
		if isPipe(c.Op) {
			return a.pipeline(c)
		}
		return a.chain(c)
	case *syntax.Block:
		return a.list(c.Stmts)
	case *syntax.Subshell:
		r.out = a.captured(c.Stmts)
	case *syntax.IfClause:
		return a.ifClause(c)
	case *syntax.CaseClause:
		return a.caseClause(c)
	case *syntax.ForClause:
		return a.forClause(c)
	case *syntax.WhileClause:
		return a.whileClause(c)
	case *syntax.FuncDecl:
		return a.define(c)
	case *syntax.DeclClause:
		a.declare(c)
	case *syntax.TestClause:
		return a.tested(a.testExpr(c.X))
	case *syntax.TimeClause:
		return a.stmt(c.Stmt)
	case *syntax.CoprocClause:
		a.subshell(func() { a.stmt(c.Stmt) })
	default:
		a.conditions++
		r.isTest = true
		a.nested(cmd)
	}
	return r
}

// nested runs the statements inside a node whose own meaning does not matter,
// and forgets the variables that its arithmetic assigns.
func (a *Analysis) nested(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		var assigned syntax.ArithmExpr
		switch n := n.(type) {
		case *syntax.CmdSubst:
			a.captured(n.Stmts)
			return false
		case *syntax.Stmt:
			a.print(a.stmt(n).out)
			return false
		case *syntax.BinaryArithm:
			if op := n.Op.String(); strings.HasSuffix(op, "=") && !among(op, "== != <= >=") {
				assigned = n.X
			}
		case *syntax.UnaryArithm:
			assigned = n.X
		}
		if word, ok := assigned.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			a.set(word.Lit(), unknown)
		}
		return true
	})
}

// captured runs statements in a subshell and returns what they print.
func (a *Analysis) captured(stmts []*syntax.Stmt) (out string) {
	a.subshell(func() { out = a.withTraps(func() string { return a.list(stmts).out }) })
	return out
}

// withTraps runs a shell's commands, and then the traps that they set: by then
// the variables that a clean-up uses have their values.
func (a *Analysis) withTraps(commands func() string) string {
	if a.isOn(keyTraps) {
		a.set(keyTraps, unset)
	}
	out := commands()
	if a.isOn(keyTraps) {
		for _, traps := range a.lookup(keyTraps).values {
			for _, trap := range elements(traps) {
				out += a.script(trap).out
			}
		}
	}
	return out
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// link is a statement of a chain or a pipeline, and the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// links flattens a tree that leans left, so that a long chain is not deep.
func links(c *syntax.BinaryCmd) []link {
	all := make([]link, 0, 4)
	for {
		all = append(all, link{c.Op, c.Y})
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left.Op) != isPipe(c.Op) || c.X.Negated || len(c.X.Redirs) > 0 {
			all = append(all, link{stmt: c.X})
			slices.Reverse(all)
			return all
		}
		c = left
	}
}

func (a *Analysis) pipeline(c *syntax.BinaryCmd) result {
	out, source := a.stdin, a.fragment(c)
	first := len(a.facts)
	var stages []string
	for _, stage := range links(c) {
		start := len(a.facts)
		a.subshell(func() {
			a.stdin = out
			a.forks++
			out = a.stmt(stage.stmt).out
		})
		if _, simple := stage.stmt.Cmd.(*syntax.CallExpr); simple {
			own := a.fragment(stage.stmt)
			if i := slices.IndexFunc(a.facts[start:], func(f Fact) bool { return f.Args != nil && f.Source == own }); i >= 0 {
				stages = append(stages, a.facts[start+i].Line)
			}
		}
	}
	// What a stage does with its input makes sense only beside where that came from.
	for i := first; i < len(a.facts); i++ {
		if f := &a.facts[i]; strings.HasPrefix(f.Line, "@run-download") || strings.HasPrefix(f.Line, "@save-token") {
			f.Source = plain(source)
		}
	}
	a.source = source
	a.add(Fact{Line: "@pipeline " + strings.Join(stages, " | ")})
	return result{out: out}
}

func (a *Analysis) chain(c *syntax.BinaryCmd) result {
	all := links(c)
	r := a.stmt(all[0].stmt)
	var out output
	out.add(r.out)
	a.conditions++
	for rest := all[1:]; len(rest) > 0; {
		if rest[0].op == syntax.OrStmt {
			r, rest = a.orElse(r, rest[0].stmt), rest[1:]
		} else {
			n := slices.IndexFunc(rest, func(l link) bool { return l.op == syntax.OrStmt })
			if n < 0 {
				n = len(rest)
			}
			r, rest = a.andThen(r, rest[:n]), rest[n:]
		}
		out.add(r.out)
	}
	r.out = out.String()
	return r
}

// andThen runs the commands that follow first with &&.
func (a *Analysis) andThen(first result, rest []link) result {
	r := result{isTest: first.isTest, ifTrue: first.ifTrue, ifFalse: first.ifFalse, strandedIn: first.strandedIn}
	var out output
	ending := carriesOn
	run := func() {
		a.assume(first.ifTrue)
		for _, l := range rest {
			next := a.stmt(l.stmt)
			a.assume(next.ifTrue)
			out.add(next.out)
			ending = max(ending, next.exit)
			r.ifTrue = append(slices.Clip(r.ifTrue[:min(len(r.ifTrue), maxProofs)]), next.ifTrue...)
			if next.isTest {
				r.isTest, r.ifFalse = true, common(r.ifFalse, next.ifFalse)
			}
		}
	}
	if first.isTest {
		taken := a.attempt(run)
		outcomes := []outcome{a.attempt(func() { a.assume(r.ifFalse) })}
		if ending == carriesOn {
			outcomes = append(outcomes, taken)
		}
		a.merge(outcomes)
	} else {
		run()
		r.exit = ending
	}
	r.out = out.String()
	return r
}

// orElse runs the command that follows first with ||.
func (a *Analysis) orElse(first result, stmt *syntax.Stmt) result {
	var next result
	taken := a.attempt(func() {
		a.assume(first.ifFalse)
		if first.strandedIn != "" {
			a.set(keyDir, first.strandedIn)
		}
		next = a.stmt(stmt)
	})
	outcomes := []outcome{a.attempt(func() { a.assume(first.ifTrue) })}
	if next.exit == carriesOn {
		outcomes = append(outcomes, taken)
	}
	a.merge(outcomes)
	r := result{
		isTest:  next.isTest,
		ifTrue:  common(first.ifTrue, next.ifTrue),
		ifFalse: slices.Concat(first.ifFalse[:min(len(first.ifFalse), maxProofs)], next.ifFalse),
	}
	// The fallback's output stands in for the first command's; it is not appended to it.
	if first.isTest || !known(next.out) {
		r.out = next.out
	}
	return r
}

const maxProofs = 32

func common(x, y []string) []string {
	return slices.DeleteFunc(slices.Clone(x), func(name string) bool { return !slices.Contains(y, name) })
}

// branches gathers the arms of an if or a case.
type branches struct {
	outcomes []outcome
	out      output
	exit     exit
}

func (b *branches) add(changed outcome, r result) {
	b.out.add(r.out)
	if r.exit == carriesOn {
		b.outcomes = append(b.outcomes, changed)
	} else if b.exit == carriesOn || r.exit < b.exit {
		b.exit = r.exit
	}
}

func (a *Analysis) join(b *branches) result {
	a.merge(b.outcomes)
	if len(b.outcomes) > 0 {
		b.exit = carriesOn
	}
	return result{out: b.out.String(), exit: b.exit}
}

func (a *Analysis) ifClause(c *syntax.IfClause) result {
	var arms branches
	var failed []string // what the conditions so far prove by failing
	a.conditions++
	for ; c != nil; c = c.Else {
		var cond, r result
		if len(failed) == 0 {
			cond = a.list(c.Cond)
		}
		changed := a.attempt(func() {
			if len(failed) > 0 {
				a.assume(failed)
				cond = a.list(c.Cond)
			}
			a.assume(cond.ifTrue)
			r = a.list(c.Then)
		})
		arms.out.add(cond.out)
		arms.add(changed, r)
		if len(c.Cond) == 0 {
			return a.join(&arms)
		}
		failed = append(failed[:min(len(failed), maxProofs)], cond.ifFalse...)
	}
	arms.add(a.attempt(func() { a.assume(failed) }), result{})
	return a.join(&arms)
}

func (a *Analysis) caseClause(c *syntax.CaseClause) result {
	subject := a.word(c.Word)
	blanks := a.blanks
	a.conditions++
	var arms branches
	matched := false
	for _, item := range c.Items {
		matches := slices.ContainsFunc(item.Patterns, func(w *syntax.Word) bool { return matchGlob(a.word(w), subject) })
		var r result
		changed := a.attempt(func() {
			if matched || !matches {
				a.assume(blanks)
			}
			r = a.list(item.Stmts)
		})
		arms.add(changed, r)
		matched = matched || matches
	}
	if !matched {
		arms.add(nil, result{})
	}
	return a.join(&arms)
}

func (a *Analysis) forClause(c *syntax.ForClause) result {
	a.conditions++
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok || loop.Name == nil {
		a.nested(c.Loop)
		return result{out: a.list(c.Do).out}
	}
	items := elements(a.value(keyArguments))
	if loop.InPos.IsValid() || len(loop.Items) > 0 {
		items = a.fields(loop.Items)
	}
	if len(items) == 0 {
		items = []string{unknown}
	}
	var out output
	for i, item := range items {
		last := a.weary() && i < len(items)-1
		if last {
			item = unknown
		}
		a.set(loop.Name.Value, item)
		out.add(a.list(c.Do).out)
		if last {
			break
		}
	}
	return result{out: out.String()}
}

func (a *Analysis) whileClause(c *syntax.WhileClause) result {
	cond := a.list(c.Cond)
	entering, leaving := cond.ifTrue, cond.ifFalse
	if c.Until {
		entering, leaving = leaving, entering
	}
	a.assume(entering)
	out := cond.out + a.list(c.Do).out
	a.assume(leaving)
	return result{out: out}
}

func (a *Analysis) define(c *syntax.FuncDecl) result {
	names := c.Names
	if c.Name != nil {
		names = []*syntax.Lit{c.Name}
	}
	if len(names) == 0 {
		return a.stmt(c.Body) // zsh runs an anonymous function at once
	}
	if a.functions == nil {
		a.functions = map[string]*function{}
	}
	for _, name := range names {
		a.functions[name.Value] = &function{body: c.Body, text: a.text}
	}
	return result{}
}

func (a *Analysis) callFunction(f *function, args []string) result {
	if f.running {
		if a.forks > f.forks && a.conditions == f.conditions {
			a.note("@fork-bomb", args[0])
		}
		return result{out: unknownLine}
	}
	f.running, f.forks, f.conditions = true, a.forks, a.conditions
	f.locals = []change{{keyArguments, a.lookup(keyArguments)}}
	a.set(keyArguments, array(args[1:]))
	caller := a.function
	a.function = f
	r := a.parsed(f.text, []*syntax.Stmt{f.body})
	a.function, f.running = caller, false
	for _, local := range slices.Backward(f.locals) {
		a.put(local.name, local.old)
	}
	if r.exit == leavesBlock {
		r.exit = carriesOn
	}
	return r
}
