package wire

import "reflect"

// MemoryOf returns the memory that decoded rows take. It is slower than an Answer's
// estimate, which must count all the JSON, but far lower for rows that keep little of theirs.
func MemoryOf[Row any](rows []Row) int {
	// A list counts twice, for the copy made as it grows.
	return len(rows)*int(reflect.TypeFor[Row]().Size()) + memoryBehind(reflect.ValueOf(rows))
}

// memoryBehind returns the memory that a value points to.
func memoryBehind(v reflect.Value) int {
	bytes := 0
	switch v.Kind() {
	case reflect.String:
		bytes = v.Len()
	case reflect.Slice:
		bytes = v.Cap() * int(v.Type().Elem().Size())
		for i := range v.Len() {
			bytes += memoryBehind(v.Index(i))
		}
	case reflect.Map:
		bytes = 2 * v.Len() * int(v.Type().Key().Size()+v.Type().Elem().Size())
		for key, value := range v.Seq2() {
			bytes += memoryBehind(key) + memoryBehind(value)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			bytes = int(v.Type().Elem().Size()) + memoryBehind(v.Elem())
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Time]() { // it points to a time zone, which is shared
			break
		}
		for i := range v.NumField() {
			bytes += memoryBehind(v.Field(i))
		}
	}
	return bytes
}
