;; A function shaped as Go's compiler shapes them, with a jump forward and a jump back.
(module
  (func (export "run") (param $next i32) (result i32)
    (loop $dispatch
      (block $third
        (block $second
          (block $first (br_table $first $second $third (local.get $next)))
          (local.set $next (i32.const 2))
          (br $dispatch))
        (return (i32.const 1)))
      (local.set $next (i32.const 1))
      (br $dispatch))
    (unreachable)))
