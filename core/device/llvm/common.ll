; The intrinsics that are the same on every backend. ../intrinsics.py describes them.
; Taichi passes each argument as a pointer to a variable, inputs first and then outputs.
; Address space 1 is global memory on CUDA, and ordinary memory on a CPU.

define void @wavelight_store1(i32 addrspace(1)** %address, i32* %in) alwaysinline {
  %target = load i32 addrspace(1)*, i32 addrspace(1)** %address
  %word = load i32, i32* %in
  store i32 %word, i32 addrspace(1)* %target, align 4
  ret void
}

define void @wavelight_store2(<2 x i32> addrspace(1)** %address, i32* %in0, i32* %in1) alwaysinline {
  %target = load <2 x i32> addrspace(1)*, <2 x i32> addrspace(1)** %address
  %x = load i32, i32* %in0
  %y = load i32, i32* %in1
  %first = insertelement <2 x i32> undef, i32 %x, i32 0
  %both = insertelement <2 x i32> %first, i32 %y, i32 1
  store <2 x i32> %both, <2 x i32> addrspace(1)* %target, align 8
  ret void
}

define void @wavelight_store4(<4 x i32> addrspace(1)** %address, i32* %in0, i32* %in1, i32* %in2, i32* %in3) alwaysinline {
  %target = load <4 x i32> addrspace(1)*, <4 x i32> addrspace(1)** %address
  %x = load i32, i32* %in0
  %y = load i32, i32* %in1
  %z = load i32, i32* %in2
  %w = load i32, i32* %in3
  %one = insertelement <4 x i32> undef, i32 %x, i32 0
  %two = insertelement <4 x i32> %one, i32 %y, i32 1
  %three = insertelement <4 x i32> %two, i32 %z, i32 2
  %all = insertelement <4 x i32> %three, i32 %w, i32 3
  store <4 x i32> %all, <4 x i32> addrspace(1)* %target, align 16
  ret void
}

define void @wavelight_atomic_add(i32 addrspace(1)** %address, i32* %in, i32* %out) alwaysinline {
  %target = load i32 addrspace(1)*, i32 addrspace(1)** %address
  %amount = load i32, i32* %in
  %old = atomicrmw add i32 addrspace(1)* %target, i32 %amount monotonic
  store i32 %old, i32* %out
  ret void
}

define void @wavelight_atomic_min(i32 addrspace(1)** %address, i32* %in) alwaysinline {
  %target = load i32 addrspace(1)*, i32 addrspace(1)** %address
  %value = load i32, i32* %in
  %old = atomicrmw min i32 addrspace(1)* %target, i32 %value monotonic
  ret void
}

define void @wavelight_atomic_set_if_zero(i32 addrspace(1)** %address, i32* %in, i32* %out) alwaysinline {
  %target = load i32 addrspace(1)*, i32 addrspace(1)** %address
  %value = load i32, i32* %in
  %result = cmpxchg i32 addrspace(1)* %target, i32 0, i32 %value monotonic monotonic
  %old = extractvalue { i32, i1 } %result, 0
  store i32 %old, i32* %out
  ret void
}

define void @wavelight_atomic_add_u64(i64 addrspace(1)** %address, i64* %in) alwaysinline {
  %target = load i64 addrspace(1)*, i64 addrspace(1)** %address
  %amount = load i64, i64* %in
  %old = atomicrmw add i64 addrspace(1)* %target, i64 %amount monotonic
  ret void
}

define void @wavelight_atomic_min_u64(i64 addrspace(1)** %address, i64* %in) alwaysinline {
  %target = load i64 addrspace(1)*, i64 addrspace(1)** %address
  %value = load i64, i64* %in
  %old = atomicrmw umin i64 addrspace(1)* %target, i64 %value monotonic
  ret void
}

define void @wavelight_atomic_exchange(i64 addrspace(1)** %address, i64* %in, i64* %out) alwaysinline {
  %target = load i64 addrspace(1)*, i64 addrspace(1)** %address
  %value = load i64, i64* %in
  %old = atomicrmw xchg i64 addrspace(1)* %target, i64 %value monotonic
  store i64 %old, i64* %out
  ret void
}

; Without a lifetime marker of its own, the inliner would end the array's life where this function returns.
declare void @llvm.lifetime.start.p0i8(i64, i8*)
define void @wavelight_new_stack(i8** %out) alwaysinline {
  %entries = alloca [192 x i32], align 4
  %bytes = bitcast [192 x i32]* %entries to i8*
  call void @llvm.lifetime.start.p0i8(i64 -1, i8* %bytes)
  store i8* %bytes, i8** %out
  ret void
}

define void @wavelight_stack_write(i32** %stack, i32* %index, i32* %in) alwaysinline {
  %entries = load i32*, i32** %stack
  %i = load i32, i32* %index
  %entry = getelementptr inbounds i32, i32* %entries, i32 %i
  %value = load i32, i32* %in
  store i32 %value, i32* %entry
  ret void
}

define void @wavelight_stack_read(i32** %stack, i32* %index, i32* %out) alwaysinline {
  %entries = load i32*, i32** %stack
  %i = load i32, i32* %index
  %entry = getelementptr inbounds i32, i32* %entries, i32 %i
  %value = load i32, i32* %entry
  store i32 %value, i32* %out
  ret void
}

declare float @llvm.fma.f32(float, float, float)
define void @wavelight_fused_multiply_add(float* %in0, float* %in1, float* %in2, float* %out) alwaysinline {
  %a = load float, float* %in0
  %b = load float, float* %in1
  %c = load float, float* %in2
  %result = call float @llvm.fma.f32(float %a, float %b, float %c)
  store float %result, float* %out
  ret void
}

define void @wavelight_load1(i32 addrspace(1)** %address, i32* %out) alwaysinline {
  %source = load i32 addrspace(1)*, i32 addrspace(1)** %address
  %word = load i32, i32 addrspace(1)* %source, align 4
  store i32 %word, i32* %out
  ret void
}

define void @wavelight_load2(<2 x i32> addrspace(1)** %address, i32* %out0, i32* %out1) alwaysinline {
  %source = load <2 x i32> addrspace(1)*, <2 x i32> addrspace(1)** %address
  %words = load <2 x i32>, <2 x i32> addrspace(1)* %source, align 8
  %x = extractelement <2 x i32> %words, i32 0
  %y = extractelement <2 x i32> %words, i32 1
  store i32 %x, i32* %out0
  store i32 %y, i32* %out1
  ret void
}

declare float @llvm.arithmetic.fence.f32(float)
define void @wavelight_as_computed(float* %in, float* %out) alwaysinline {
  %value = load float, float* %in
  %fenced = call float @llvm.arithmetic.fence.f32(float %value)
  store float %fenced, float* %out
  ret void
}

declare i32 @llvm.bitreverse.i32(i32)
define void @wavelight_reverse_bits(i32* %in, i32* %out) alwaysinline {
  %word = load i32, i32* %in
  %reversed = call i32 @llvm.bitreverse.i32(i32 %word)
  store i32 %reversed, i32* %out
  ret void
}

; Address space 3 is shared memory on CUDA, and ordinary memory on a CPU.

define void @wavelight_warp_load1(i32 addrspace(3)** %address, i32* %out) alwaysinline {
  %source = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %word = load i32, i32 addrspace(3)* %source, align 4
  store i32 %word, i32* %out
  ret void
}

define void @wavelight_warp_load4(<4 x i32> addrspace(3)** %address, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %source = load <4 x i32> addrspace(3)*, <4 x i32> addrspace(3)** %address
  %words = load <4 x i32>, <4 x i32> addrspace(3)* %source, align 16
  %x = extractelement <4 x i32> %words, i32 0
  %y = extractelement <4 x i32> %words, i32 1
  %z = extractelement <4 x i32> %words, i32 2
  %w = extractelement <4 x i32> %words, i32 3
  store i32 %x, i32* %out0
  store i32 %y, i32* %out1
  store i32 %z, i32* %out2
  store i32 %w, i32* %out3
  ret void
}

define void @wavelight_warp_store1(i32 addrspace(3)** %address, i32* %in) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %word = load i32, i32* %in
  store i32 %word, i32 addrspace(3)* %target, align 4
  ret void
}

define void @wavelight_warp_store4(<4 x i32> addrspace(3)** %address, i32* %in0, i32* %in1, i32* %in2, i32* %in3) alwaysinline {
  %target = load <4 x i32> addrspace(3)*, <4 x i32> addrspace(3)** %address
  %x = load i32, i32* %in0
  %y = load i32, i32* %in1
  %z = load i32, i32* %in2
  %w = load i32, i32* %in3
  %one = insertelement <4 x i32> undef, i32 %x, i32 0
  %two = insertelement <4 x i32> %one, i32 %y, i32 1
  %three = insertelement <4 x i32> %two, i32 %z, i32 2
  %all = insertelement <4 x i32> %three, i32 %w, i32 3
  store <4 x i32> %all, <4 x i32> addrspace(3)* %target, align 16
  ret void
}
