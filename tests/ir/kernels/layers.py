"""usage: layers.py SEED COUNT. Prints a model that repeats one random layer, with rare changes."""
import random
import sys

random.seed(sys.argv[1])
count = int(sys.argv[2])
layer = [(random.choice(["add", "sub", "mul", "max", "matmul", "transpose"]),
          random.randint(1, 3), random.randint(0, 3)) for _ in range(random.randint(6, 14))]
weights = [[random.randint(-2, 2) for _ in range(3)] for _ in range(3 * count)]
print(f"""!t = tensor<3x3xi32>
func.func @main() {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%zero = arith.constant 0 : i32
%weights = arith.constant dense<{weights}> : tensor<{3 * count}x3xi32>
%v0 = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : !t""")
n = 0
for at in range(count):
    print(f"%w{at} = tensor.extract_slice %weights[{3 * at}, 0] [3, 3] [1, 1]"
          f" : tensor<{3 * count}x3xi32> to !t")
    for op, left, right in layer:
        a = f"%v{max(n + 1 - left, 0)}"
        b = f"%v{max(n + 1 - right, 0)}" if right else f"%w{at}"
        if random.random() < 0.01:
            a, b = b, a
        n += 1
        print(f"%e{n} = tensor.empty() : !t")
        if op == "transpose":
            print(f"%v{n} = linalg.transpose ins({a} : !t) outs(%e{n} : !t) permutation = [1, 0]")
            continue
        if op == "matmul":
            print(f"%f{n} = linalg.fill ins(%zero : i32) outs(%e{n} : !t) -> !t")
        init = f"%{'f' if op == 'matmul' else 'e'}{n}"
        print(f"%v{n} = linalg.{op} ins({a}, {b} : !t, !t) outs({init} : !t) -> !t")
        if n == count * len(layer) or random.random() < 0.03:
            print(f"%x{n} = tensor.extract %v{n}[%c0, %c1] : !t\nvector.print %x{n} : i32")
print(f"%all = vector.transfer_read %v{n}[%c0, %c0], %zero : !t, vector<3x3xi32>\n"
      "vector.print %all : vector<3x3xi32>\nreturn\n}")
