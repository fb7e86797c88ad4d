; The intrinsics of CUDA. See common.ll.

; In assembly, because LLVM splits a vector load in two when one of its words is unused. Without
; `memory`, it would take this for arithmetic, and lift it out of the `if` that makes its address valid.
define void @wavelight_load4(i64* %address, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %source = load i64, i64* %address
  %words = call {i32, i32, i32, i32} asm "ld.global.v4.b32 {$0, $1, $2, $3}, [$4];", "=r,=r,=r,=r,l,~{memory}"(i64 %source) nounwind readonly willreturn
  %x = extractvalue {i32, i32, i32, i32} %words, 0
  store i32 %x, i32* %out0
  %y = extractvalue {i32, i32, i32, i32} %words, 1
  store i32 %y, i32* %out1
  %z = extractvalue {i32, i32, i32, i32} %words, 2
  store i32 %z, i32* %out2
  %w = extractvalue {i32, i32, i32, i32} %words, 3
  store i32 %w, i32* %out3
  ret void
}

; `cs` marks a cache line as the first to be evicted.
define void @wavelight_streamed_load4(i64* %address, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %source = load i64, i64* %address
  %words = call {i32, i32, i32, i32} asm "ld.global.cs.v4.b32 {$0, $1, $2, $3}, [$4];", "=r,=r,=r,=r,l,~{memory}"(i64 %source) nounwind readonly willreturn
  %x = extractvalue {i32, i32, i32, i32} %words, 0
  store i32 %x, i32* %out0
  %y = extractvalue {i32, i32, i32, i32} %words, 1
  store i32 %y, i32* %out1
  %z = extractvalue {i32, i32, i32, i32} %words, 2
  store i32 %z, i32* %out2
  %w = extractvalue {i32, i32, i32, i32} %words, 3
  store i32 %w, i32* %out3
  ret void
}

define void @wavelight_streamed_store4(i64* %address, i32* %in0, i32* %in1, i32* %in2, i32* %in3) alwaysinline {
  %target = load i64, i64* %address
  %x = load i32, i32* %in0
  %y = load i32, i32* %in1
  %z = load i32, i32* %in2
  %w = load i32, i32* %in3
  call void asm sideeffect "st.global.cs.v4.b32 [$0], {$1, $2, $3, $4};", "l,r,r,r,r,~{memory}"(i64 %target, i32 %x, i32 %y, i32 %z, i32 %w)
  ret void
}

define void @wavelight_prefetch_to_l2(i64* %address) alwaysinline {
  %source = load i64, i64* %address
  call void asm sideeffect "prefetch.global.L2 [$0];", "l"(i64 %source)
  ret void
}

; The byte 0x64 and any other make the 16-bit float that is 1024 plus that other.
define void @wavelight_even_bytes_plus_1024(i32* %in, float* %out0, float* %out1) alwaysinline {
  %word = load i32, i32* %in
  %both = call {float, float} asm "{ .reg .b32 both; .reg .b16 low, high; prmt.b32 both, $2, 0x64, 0x4240; mov.b32 {low, high}, both; cvt.f32.f16 $0, low; cvt.f32.f16 $1, high; }", "=f,=f,r"(i32 %word) nounwind readnone willreturn
  %low = extractvalue {float, float} %both, 0
  store float %low, float* %out0
  %high = extractvalue {float, float} %both, 1
  store float %high, float* %out1
  ret void
}

define void @wavelight_memory_fence() alwaysinline {
  call void asm sideeffect "membar.gl;", "~{memory}"()
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.laneid()
define void @wavelight_lane(i32* %out) alwaysinline {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  store i32 %lane, i32* %out
  ret void
}

define void @wavelight_active_lanes(i32* %out) alwaysinline convergent {
  %lanes = call i32 asm sideeffect "activemask.b32 $0;", "=r"() convergent
  store i32 %lanes, i32* %out
  ret void
}

declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
define void @wavelight_ballot(i32* %in, i32* %out) alwaysinline convergent {
  %word = load i32, i32* %in
  %vote = icmp ne i32 %word, 0
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  store i32 %votes, i32* %out
  ret void
}

declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)
define void @wavelight_shuffle(i32* %lanes, i32* %in, i32* %source, i32* %out) alwaysinline convergent {
  %mask = load i32, i32* %lanes
  %mine = load i32, i32* %in
  %lane = load i32, i32* %source
  %theirs = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %mask, i32 %mine, i32 %lane, i32 31)
  store i32 %theirs, i32* %out
  ret void
}

declare float @llvm.nvvm.sqrt.approx.ftz.f(float)
define void @wavelight_sqrt(float* %in, float* %out) alwaysinline {
  %square = load float, float* %in
  %root = call float @llvm.nvvm.sqrt.approx.ftz.f(float %square)
  store float %root, float* %out
  ret void
}

; In assembly, because LLVM's own form spends three more instructions on subnormal numbers.
define void @wavelight_inverse_sqrt(float* %in, float* %out) alwaysinline {
  %square = load float, float* %in
  %inverse = call float asm "rsqrt.approx.ftz.f32 $0, $1;", "=f,f"(float %square) nounwind readnone willreturn
  store float %inverse, float* %out
  ret void
}

; A block of 128 threads has four warps. The size is a constant once this is inlined.
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
define void @wavelight_new_warp_memory(i32* %in, i64* %out) alwaysinline {
  %size = load i32, i32* %in
  %total = mul i32 %size, 4
  %block = call i64 asm sideeffect "{ .shared .align 16 .b8 warp_memory${:uid}[$1]; mov.u64 $0, warp_memory${:uid}; }", "=l,n"(i32 %total)
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %warp = lshr i32 %thread, 5
  %offset = mul i32 %warp, %size
  %wide_offset = zext i32 %offset to i64
  %address = add i64 %block, %wide_offset
  store i64 %address, i64* %out
  ret void
}

define void @wavelight_warp_atomic_min(i32 addrspace(3)** %address, i32* %in) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %value = load i32, i32* %in
  %old = atomicrmw min i32 addrspace(3)* %target, i32 %value monotonic
  ret void
}

define void @wavelight_warp_atomic_add(i32 addrspace(3)** %address, i32* %in, i32* %out) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %amount = load i32, i32* %in
  %old = atomicrmw add i32 addrspace(3)* %target, i32 %amount monotonic
  store i32 %old, i32* %out
  ret void
}

define void @wavelight_sync_warp() alwaysinline convergent {
  call void asm sideeffect "bar.warp.sync 0xffffffff;", "~{memory}"() convergent
  ret void
}

; A word of the kernel's arguments. ../ptx.py replaces this by a load.
define void @wavelight_argument(i32* %in, i32* %out) alwaysinline {
  %index = load i32, i32* %in
  %word = call i32 asm "mov.b32 $0, 0; // argument $1", "=r,n"(i32 %index) nounwind readnone willreturn
  store i32 %word, i32* %out
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define void @wavelight_thread(i32* %out) alwaysinline {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %within = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, 128
  %thread = add i32 %first, %within
  store i32 %thread, i32* %out
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
define void @wavelight_threads(i32* %out) alwaysinline {
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %threads = mul i32 %blocks, 128
  store i32 %threads, i32* %out
  ret void
}
