#!/usr/bin/python3
"""usage: shapes.py NAME COUNT. Prints a program that is wide or deep in one way.

No shape but `relaxed` needs a copy at any size. `@main` runs it and prints what it gives.
"""
import random
import sys
from collections.abc import Callable, Iterable, Iterator

Lines = Iterator[str]
Part = tuple[str, str]  # The lists of a slice, and its type.
ROW = "tensor<2xi32>"


def tensor(*sizes: int) -> str:
    return f"tensor<{'x'.join(map(str, sizes))}xi32>"


def commas(items: Iterable[str]) -> str:
    return ", ".join(items)


def shuffled(count: int, seed: int) -> list[int]:
    return random.Random(seed).sample(range(count), count)


def program(kind: str, body: Iterable[str]) -> Lines:
    """The body starts from `%t0` and ends in `%result`, which both have the type `kind`."""
    yield f"func.func @shape(%t0: {kind}, %i: index, %k: i32) -> i32 {{"
    yield "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index"
    yield "%c2 = arith.constant 2 : index\n%zero = arith.constant 0 : i32"
    yield from body
    dims = commas(f"d{dim}" for dim in range(kind.count("x")))
    yield "%start = tensor.from_elements %zero : tensor<i32>"
    yield (f"%sum = linalg.generic {{indexing_maps = [affine_map<({dims}) -> ({dims})>,"
           f" affine_map<({dims}) -> ()>], iterator_types = ["
           + commas(['"reduction"'] * kind.count("x"))
           + f"]}} ins(%result : {kind}) outs(%start : tensor<i32>) {{")
    yield "^bb0(%in: i32, %out: i32):\n%odd = arith.constant 31 : i32"
    yield "%scaled = arith.muli %out, %odd : i32\n%next = arith.addi %scaled, %in : i32"
    yield "linalg.yield %next : i32\n} -> tensor<i32>"
    yield "%hash = tensor.extract %sum[] : tensor<i32>\nreturn %hash : i32\n}"
    yield "func.func @main() {\n%i = arith.constant 0 : index\n%k = arith.constant 3 : i32"
    yield f"%t = tensor.splat %k : {kind}"
    yield f"%hash = call @shape(%t, %i, %k) : ({kind}, index, i32) -> i32"
    yield "vector.print %hash : i32\nreturn\n}"


def doubled(result: str, source: str, kind: str, out: str = "") -> str:
    return (f"{result} = linalg.add ins({source}, {source} : {kind}, {kind})"
            f" outs({out or source} : {kind}) -> {kind}")


def fresh(result: str, source: str, kind: str) -> str:
    empty = f"{result}.new"
    return f"{empty} = tensor.empty() : {kind}\n" + doubled(result, source, kind, empty)


def take(result: str, whole: str, kind: str, part: Part) -> str:
    return f"{result} = tensor.extract_slice {whole}{part[0]} : {kind} to {part[1]}"


def put(result: str, source: str, whole: str, kind: str, part: Part) -> str:
    return f"{result} = tensor.insert_slice {source} into {whole}{part[0]} : {part[1]} into {kind}"


def named(result: str, source: str, kind: str) -> str:
    return f"{result} = tensor.cast {source} : {kind} to {kind}"


def rows(count: int) -> list[Part]:
    return [(f"[{2 * n}] [2] [1]", ROW) for n in range(count)]


def split_and_join(kind: str, parts: list[Part]) -> Lines:
    """Takes all the parts, updates all, and puts all back, each time in another order."""
    count = len(parts)
    yield from (take(f"%s{n}", "%t0", kind, parts[n]) for n in shuffled(count, 1))
    yield from (doubled(f"%u{n}", f"%s{n}", parts[n][1]) for n in shuffled(count, 2))
    for step, n in enumerate(shuffled(count, 3)):
        yield put(f"%t{step + 1}", f"%u{n}", f"%t{step}", kind, parts[n])
    yield named("%result", f"%t{count}", kind)


def grid(count: int) -> Lines:
    """The tiles of a matrix are all live at once."""
    side = round(count ** 0.5)
    kind = tensor(2 * side, 2 * side)
    parts = [(f"[{2 * (n // side)}, {2 * (n % side)}] [2, 2] [1, 1]", tensor(2, 2))
             for n in range(side * side)]
    return program(kind, split_and_join(kind, parts))


def lanes(count: int) -> Lines:
    """The parts interleave."""
    kind = tensor(2 * count)
    parts = [(f"[{n}] [2] [{count}]", ROW) for n in range(count)]
    return program(kind, split_and_join(kind, parts))


def offsets(count: int) -> Lines:
    yield "%o0 = arith.addi %i, %c0 : index"
    yield from (f"%o{n + 1} = arith.addi %o{n}, %c2 : index" for n in range(count))


def cursor(count: int) -> Lines:
    """Each offset is the last plus a constant."""
    kind = tensor(2 * count)
    parts = [(f"[%o{n}] [2] [1]", ROW) for n in range(count)]
    return program(kind, [*offsets(count), *split_and_join(kind, parts)])


def peeled(count: int) -> Lines:
    """Each step splits what is left into a first row and the rest."""
    def body() -> Lines:
        kinds = [tensor(2 * (count + 1 - n)) for n in range(count + 1)]
        rests = [(f"[2] [{2 * (count - n)}] [1]", kinds[n + 1]) for n in range(count)]
        for n in range(count):
            yield take(f"%s{n}", f"%t{n}", kinds[n], rows(1)[0])
            yield take(f"%t{n + 1}", f"%t{n}", kinds[n], rests[n])
            yield doubled(f"%u{n}", f"%s{n}", ROW)
        yield doubled(f"%r{count}", f"%t{count}", ROW)
        for n in reversed(range(count)):
            yield put(f"%h{n}", f"%u{n}", f"%t{n}", kinds[n], rows(1)[0])
            yield put(f"%r{n}", f"%r{n + 1}", f"%h{n}", kinds[n], rests[n])
        yield named("%result", "%r0", kinds[0])
    return program(tensor(2 * count + 2), body())


def shared(count: int) -> Lines:
    """Each iteration of a parallel loop updates many parts."""
    kind = tensor(2, 2 * count)
    parts = [(f"[%j, {2 * n}] [1, 2] [1, 1]", ROW) for n in range(count)]

    def body() -> Lines:
        yield f"%result = scf.forall (%j) in (2) shared_outs(%all = %t0) -> ({kind}) {{"
        for n, part in enumerate(parts):
            yield take(f"%s{n}", "%all", kind, part)
            yield doubled(f"%u{n}", f"%s{n}", ROW)
        yield "scf.forall.in_parallel {"
        for n, part in enumerate(parts):
            yield f"tensor.parallel_insert_slice %u{n} into %all{part[0]} : {ROW} into {kind}"
        yield "}\n}"
    return program(kind, body())


def gathered(count: int) -> Lines:
    """New tensors are all computed, and then inserted in another order."""
    kind, parts = tensor(2 * count), rows(count)

    def body() -> Lines:
        yield f"%u0 = tensor.splat %k : {ROW}"
        yield from (fresh(f"%u{n + 1}", f"%u{n}", ROW) for n in range(count))
        for step, n in enumerate(shuffled(count, 1)):
            yield put(f"%w{step + 1}", f"%u{n + 1}", f"%w{step}", kind, parts[n])
        yield named("%result", f"%w{count}", kind)
    return program(kind, [f"%w0 = tensor.empty() : {kind}", *body()])


def appended(count: int) -> Lines:
    """The same in order, where each offset is found just before its insertion."""
    kind = tensor(2 * count)

    def body() -> Lines:
        yield f"%w0 = tensor.empty() : {kind}\n%u0 = tensor.splat %k : {ROW}"
        yield from (fresh(f"%u{n + 1}", f"%u{n}", ROW) for n in range(count))
        for n, offset in zip(range(count), offsets(count)):
            yield offset
            yield put(f"%w{n + 1}", f"%u{n + 1}", f"%w{n}", kind, (f"[%o{n}] [2] [1]", ROW))
        yield named("%result", f"%w{count}", kind)
    return program(kind, body())


def outputs(count: int) -> Lines:
    """One loop computes many new tensors, which each go into a tensor of their own."""
    kind, kinds = tensor(4), commas([ROW] * count)

    def body() -> Lines:
        yield f"%x = tensor.splat %k : {ROW}"
        yield from (f"%d{n} = tensor.splat %k : {kind}" for n in range(count))
        yield from (f"%e{n} = tensor.empty() : {ROW}" for n in range(count))
        carried = commas(f"%a{n} = %e{n}" for n in range(count))
        yield f"%r:{count} = scf.for %j = %c0 to %c2 step %c1 iter_args({carried}) -> ({kinds}) {{"
        yield from (doubled(f"%u{n}", f"%u{n - 1}" if n else "%x", ROW, f"%a{n}")
                    for n in range(count))
        yield f"scf.yield {commas(f'%u{n}' for n in range(count))} : {kinds}\n}}"
        for n in range(count):
            yield put(f"%w{n}", f"%r#{n}", f"%d{n}", kind, rows(1)[0])
            yield (f"%t{n + 1} = linalg.add ins(%w{n}, %t{n} : {kind}, {kind})"
                   f" outs(%t{n} : {kind}) -> {kind}")
        yield named("%result", f"%t{count}", kind)
    return program(kind, body())


def refined(count: int) -> Lines:
    """A new tensor is updated many times, and then joined to another."""
    def body() -> Lines:
        yield f"%x = tensor.splat %k : {ROW}"
        yield from (fresh("%u0", "%x", ROW), fresh("%v", "%x", ROW))
        yield from (doubled(f"%u{n + 1}", f"%u{n}", ROW) for n in range(count))
        yield f"%result = tensor.concat dim(0) %u{count}, %v : ({ROW}, {ROW}) -> {tensor(4)}"
    return program(tensor(4), body())


def zeros(count: int) -> Lines:
    """Many updates start from one fill, which is also read between them."""
    def body() -> Lines:
        yield f"%e = tensor.empty() : {ROW}"
        yield f"%z = linalg.fill ins(%k : i32) outs(%e : {ROW}) -> {ROW}"
        for n in range(count):
            yield f"%x{n} = tensor.extract %t{n}[%c0] : {ROW}"
            yield f"%u{n} = tensor.insert %x{n} into %z[%c1] : {ROW}"
            yield (f"%t{n + 1} = linalg.add ins(%u{n}, %z : {ROW}, {ROW})"
                   f" outs(%u{n} : {ROW}) -> {ROW}")
        yield named("%result", f"%t{count}", ROW)
    return program(ROW, body())


def ring(count: int) -> Lines:
    """A loop updates all of its tensors, and rotates them."""
    def body() -> Lines:
        kinds = commas([ROW] * count)
        yield from (fresh(f"%t{n + 1}", f"%t{n}", ROW) for n in range(count))
        carried = commas(f"%a{n} = %t{n + 1}" for n in range(count))
        yield f"%r:{count} = scf.for %j = %i to %c2 step %c1 iter_args({carried}) -> ({kinds}) {{"
        yield from (doubled(f"%u{n}", f"%a{n}", ROW) for n in range(count))
        yield f"scf.yield {commas(f'%u{(n + 1) % count}' for n in range(count))} : {kinds}\n}}"
        yield named("%result", "%r#0", ROW)
    return program(ROW, body())


def relaxed(count: int) -> Lines:
    """A loop computes each of its tensors anew, with its elements reversed. Each is copied once."""
    def body() -> Lines:
        kinds = commas([ROW] * count)
        yield from (fresh(f"%t{n + 1}", f"%t{n}", ROW) for n in range(count))
        carried = commas(f"%a{n} = %t{n + 1}" for n in range(count))
        yield f"%r:{count} = scf.for %j = %i to %c2 step %c1 iter_args({carried}) -> ({kinds}) {{"
        for n in range(count):
            yield take(f"%s{n}", f"%a{n}", ROW, ("[1] [2] [-1]", ROW))
            yield fresh(f"%u{n}", f"%s{n}", ROW)
        yield f"scf.yield {commas(f'%u{n}' for n in range(count))} : {kinds}\n}}"
        yield named("%result", "%r#0", ROW)
    return program(ROW, body())


def arm(n: int) -> Lines:
    yield f"^arm{n}:\n%k{n} = arith.constant {n} : i32"
    yield f"%u{n} = tensor.insert %k{n} into %t0[%i] : {ROW}\ncf.br ^end(%u{n} : {ROW})"


def jumps(count: int) -> Lines:
    """Each block of a `cf.switch` updates the same tensor."""
    def body() -> Lines:
        cases = (f"{n or 'default'}: ^arm{n}" for n in range(count))
        yield f"cf.switch %k : i32, [{commas(cases)}]"
        for n in range(count):
            yield from arm(n)
        yield f"^end(%result: {ROW}):"
    return program(ROW, body())


def ladder(count: int) -> Lines:
    """The same with a chain of tests, whose arms are on either side."""
    def body() -> Lines:
        for n in range(count):
            yield f"%n{n} = arith.constant {n} : i32"
            yield f"%p{n} = arith.cmpi {'eq' if n % 3 else 'ne'}, %k, %n{n} : i32"
            targets = [f"^arm{n}", f"^test{n}"]
            yield f"cf.cond_br %p{n}, {commas(targets if n % 3 else targets[::-1])}"
            yield from arm(n)
            yield f"^test{n}:"
        yield f"cf.br ^end(%t0 : {ROW})\n^end(%result: {ROW}):"
    return program(ROW, body())


def tree(count: int) -> Lines:
    """The same with a balanced tree of `scf.if`."""
    def node(low: int, high: int, result: str) -> Lines:
        middle = (low + high) // 2
        yield f"%k{low}.{high} = arith.constant {middle} : i32"
        if high - low == 1:
            yield f"{result} = tensor.insert %k{low}.{high} into %t0[%i] : {ROW}"
            return
        yield f"%p{middle} = arith.cmpi slt, %k, %k{low}.{high} : i32"
        yield f"{result} = scf.if %p{middle} -> ({ROW}) {{"
        for first, last, end in ((low, middle, "} else {"), (middle, high, "}")):
            yield from node(first, last, f"%u{first}.{last}")
            yield f"scf.yield %u{first}.{last} : {ROW}\n{end}"
    return program(ROW, node(0, count, "%result"))


SHAPES: dict[str, Callable[[int], Lines]] = {
    shape.__name__: shape
    for shape in (grid, lanes, cursor, peeled, shared, gathered, appended, outputs, refined, zeros,
                  ring, relaxed, jumps, ladder, tree)
}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in SHAPES:
        sys.exit(f"{__doc__}\nNAME is one of {commas(SHAPES)}.")
    print("\n".join(SHAPES[sys.argv[1]](int(sys.argv[2]))))
