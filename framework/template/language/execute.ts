import { Namespace, RETURN, Returned } from "../stdlib/globals.ts";
import { fault } from "../values/fault.ts";
import { bindArguments } from "../values/native.ts";
import { unpack } from "../values/sequence.ts";
import { toText } from "../values/text.ts";
import { type Call, type Globals, HostObject, isTruthy, type Steps, type Value } from "../values/value.ts";
import { evaluate, evaluateAll, evaluateArguments, evaluateCall, evaluateFilter, resolveName } from "./evaluate.ts";
import { Loop } from "./loop.ts";
import { bindMacroArguments } from "./macro-arguments.ts";
import type { Expression, NodeOf, Parameter, Target } from "./nodes.ts";
import { Output } from "./output.ts";
import { type Activation, callerOf, Frame } from "./render.ts";
import type { Source } from "./source.ts";

/** Why a body stopped early, if it did. */
type Signal = "break" | "continue" | Returned | undefined;

function assign(target: Expression, value: Value, frame: Frame): void {
  if (target.typename === "Symbol") return frame.set(target.value, value);
  frame.activation.offset = target.colno;
  if (target.typename === "Tuple") {
    const items = unpack(value, target.children.length);
    target.children.forEach((child, index) => assign(child, items[index] ?? null, frame));
  } else if (target.typename === "Attribute" && target.target.typename === "Symbol") {
    const owner = resolveName(target.target.value, frame);
    if (!(owner instanceof Namespace)) {
      const hint = "Make it with namespace(), or change a dict with {% do d.update({key: value}) %}.";
      throw fault("cannot assign attribute on non-namespace object", hint);
    }
    owner.attributes.set(target.name, value);
  }
}

function frameWith(target: Target, item: Value, outer: Frame): Frame {
  const frame = outer.child();
  assign(target, item, frame);
  return frame;
}

function* executeLoop(node: NodeOf<"For">, items: Value, frame: Frame, depth: number): Steps<Signal> {
  const { cond, name } = node;
  const { activation } = frame;
  function* accepts(item: Value): Steps<boolean> {
    activation.render.countStep();
    return cond === null || isTruthy(yield* evaluate(cond, frameWith(name, item, frame)));
  }
  function* recurse(children: Value, call: Call): Steps<Value> {
    const inner = new Frame({ ...activation, render: callerOf(call).render, macroName: "loop" }, new Output(), frame);
    const signal = yield* inner.activation.render.run(inner.activation, executeLoop(node, children, inner, depth + 1));
    if (signal instanceof Returned) throw signal;
    return inner.output.text;
  }
  activation.offset = node.arr.colno;
  const loop = new Loop({
    items,
    accepts: cond ? accepts : undefined,
    recurse: node.isRecursive ? recurse : undefined,
    depth,
  });
  // Jinja runs `else` unless some turn reached the end of the body, so also after a `break` in the first.
  let hasFinishedTurn = false;
  for (let item = yield* loop.advance(); item !== undefined; item = yield* loop.advance()) {
    activation.offset = node.colno;
    activation.render.countStep();
    const turn = frameWith(name, item, frame);
    turn.set("loop", loop);
    const signal = yield* execute(node.body, turn);
    if (signal instanceof Returned) return signal;
    if (signal === "break") break;
    hasFinishedTurn ||= signal === undefined;
  }
  return node.else_ && !hasFinishedTurn ? yield* execute(node.else_, frame.child()) : undefined;
}

function* executeCapture(node: NodeOf<"Capture">, frame: Frame): Steps<Signal> {
  const inner = frame.child(new Output());
  const signal = yield* execute(node.body, inner);
  if (signal) return signal;
  let value: Value = inner.output.text;
  for (const filter of node.filters) value = yield* evaluateFilter(filter, value, inner);
  if (node.name) assign(node.name, value, frame);
  else frame.output.write(value, node.colno, false);
  return undefined;
}

function* executeWith(node: NodeOf<"With">, frame: Frame): Steps<Signal> {
  const values = yield* evaluateAll(node.values, frame);
  const inner = frame.child();
  node.names.forEach((name, index) => assign(name, values[index] ?? null, inner));
  return yield* execute(node.body, inner);
}

function* executeIf(node: NodeOf<"If">, frame: Frame): Steps<Signal> {
  let branch: NodeOf<"If" | "NodeList"> | null = node;
  while (branch?.typename === "If") {
    branch = isTruthy(yield* evaluate(branch.cond, frame)) ? branch.body : branch.else_;
  }
  return branch ? yield* execute(branch, frame) : undefined;
}

function isReturn(node: Expression, frame: Frame): node is NodeOf<"FunCall"> {
  if (node.typename !== "FunCall" || node.name.typename !== "Symbol") return false;
  return node.name.value === "return" && resolveName("return", frame) === RETURN;
}

export function* execute(body: NodeOf<"NodeList">, frame: Frame): Steps<Signal> {
  for (const node of body.children) {
    let signal: Signal;
    switch (node.typename) {
      case "TemplateData":
        frame.output.write(node.value, node.colno, true);
        break;
      case "Print":
      case "Do": {
        const { target } = node;
        // A `return` that is a whole statement, as nearly all are, is spared the cost of throwing.
        if (isReturn(target, frame)) {
          const given = yield* evaluateArguments(target.args, frame);
          frame.activation.offset = target.colno;
          return new Returned(...bindArguments("return", ["data"], given));
        }
        const value = yield* evaluate(target, frame);
        // Jinja folds a constant into the text around it, so even a native render sees text.
        if (node.typename === "Print") frame.output.write(node.isConstant ? toText(value) : value, node.colno, false);
        break;
      }
      case "Set":
        assign(node.name, yield* evaluate(node.value, frame), frame);
        break;
      case "If":
        signal = yield* executeIf(node, frame);
        break;
      case "For":
        signal = yield* executeLoop(node, yield* evaluate(node.arr, frame), frame, 0);
        break;
      case "LoopControl":
        return node.value;
      case "Capture":
        signal = yield* executeCapture(node, frame);
        break;
      case "With":
        signal = yield* executeWith(node, frame);
        break;
      case "Macro":
        // dbt cannot call a macro that is defined in passing, so there the project's macro of that name wins.
        if (frame.activation.globals.lookup(node.name) === undefined) frame.set(node.name, new Closure(node, frame));
        break;
      case "CallBlock":
        frame.output.write(yield* evaluateCall(node.call, frame, new Closure(node.caller, frame)), node.colno, false);
        break;
    }
    if (signal) return signal;
  }
  return undefined;
}

/** Where a macro's body was written, and what it sees. */
export interface MacroHome {
  readonly source: Source;
  readonly globals: Globals;
  readonly isLenient: boolean;
}

function* executeMacroBody(node: NodeOf<"Macro">, missing: readonly Parameter[], frame: Frame): Steps<Value> {
  let signal: Signal;
  try {
    for (const { name, fallback } of missing) if (fallback) frame.set(name, yield* evaluate(fallback, frame));
    signal = yield* execute(node.body, frame);
  } catch (thrown) {
    if (!(thrown instanceof Returned)) throw thrown;
    signal = thrown;
  }
  if (!(signal instanceof Returned)) return frame.output.text;
  // As in dbt, `return` in a call block ends the macro that is running the block.
  if (node.name === "caller") throw signal;
  return signal.value;
}

export function callMacro(node: NodeOf<"Macro">, home: MacroHome, call: Call, enclosing?: Frame): Steps<Value> {
  const { render } = callerOf(call);
  const { source, globals, isLenient } = home;
  const activation: Activation = { render, source, globals, macroName: node.name, isLenient, offset: node.colno };
  const frame = new Frame(activation, new Output(), enclosing);
  return render.run(activation, executeMacroBody(node, bindMacroArguments(node, call, frame), frame));
}

/** A call block's body, or a macro defined inside a template. It sees the names around it. */
class Closure extends HostObject {
  readonly typeName = "Macro";
  private readonly node: NodeOf<"Macro">;
  private readonly frame: Frame;

  constructor(node: NodeOf<"Macro">, frame: Frame) {
    super();
    this.node = node;
    this.frame = frame;
  }

  override call(call: Call): Steps<Value> {
    return callMacro(this.node, this.frame.activation, call, this.frame);
  }

  override toRepr(): string {
    return `<Macro '${this.node.name}'>`;
  }
}
