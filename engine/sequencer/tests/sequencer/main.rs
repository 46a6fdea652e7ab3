mod samples;
mod training;
mod weights;
