use cairn_shared::meaning::Vector;

pub fn add(to: &mut [f32], weight: f32, vector: &[f32]) {
    to.iter_mut().zip(vector).for_each(|(sum, number)| *sum += weight * number);
}

pub fn make_unit(vector: &mut [f32]) {
    let length = vector.iter().map(|number| number * number).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|number| *number /= length.max(f32::MIN_POSITIVE));
}

pub fn quantized(vector: &[f32]) -> Vector {
    let largest =
        vector.iter().fold(f32::MIN_POSITIVE, |largest, number| number.abs().max(largest));
    vector.iter().map(|number| (number / largest * f32::from(i8::MAX)).round() as i8).collect()
}
