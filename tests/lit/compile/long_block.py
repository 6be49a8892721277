"""Prints a kernel that turns 2,000 numbers into their running sums, in one block."""

print("""define ptx_kernel void @k(ptr %data, i32 %index) {
  %slot = alloca [8 x i32]
  %cell = getelementptr i32, ptr %slot, i32 %index
  store volatile i32 0, ptr %cell
  %sum0 = load volatile i32, ptr %cell""")
for i in range(2000):
    print(f"""  %at{i} = getelementptr i32, ptr %data, i32 {i}
  %x{i} = load i32, ptr %at{i}
  %sum{i + 1} = add i32 %sum{i}, %x{i}
  store i32 %sum{i + 1}, ptr %at{i}""")
print("  ret void\n}")
