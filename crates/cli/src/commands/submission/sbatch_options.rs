//! A job described with sbatch's own options.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::value_parser;
use spredict::controller::{GpuRequest, Memory, Submission, TimeLimit};
use spredict::{Mebibytes, Minutes};

#[derive(clap::Args)]
#[command(next_help_heading = "The job, as for sbatch")]
pub struct SbatchOptions {
    /// The job's name [default: "wrap" with --wrap, else "sbatch"]
    #[arg(short = 'J', long, value_name = "NAME", allow_hyphen_values = true)]
    job_name: Option<OsString>,
    /// The time limit: minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS
    #[arg(short, long, allow_negative_numbers = true)]
    time: Option<TimeLimit>,
    /// The partition, or a list of them
    #[arg(short, long)]
    partition: Option<String>,
    /// The account
    #[arg(short = 'A', long)]
    account: Option<String>,
    /// The QOS
    #[arg(short, long)]
    qos: Option<String>,
    /// The number of nodes; of a range, the least counts
    #[arg(short = 'N', long, value_name = "MIN[-MAX]", value_parser = least_nodes)]
    nodes: Option<u32>,
    /// The number of tasks
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    ntasks: Option<u32>,
    /// Tasks on each node
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    ntasks_per_node: Option<u32>,
    /// CPUs for each task
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    cpus_per_task: Option<u32>,
    /// Memory on each node, in MiB or with K, M, G or T; 0 is all of it
    #[arg(long, value_name = "SIZE", value_parser = size, group = "memory")]
    mem: Option<Mebibytes>,
    /// Memory for each CPU
    #[arg(long, value_name = "SIZE", value_parser = size, group = "memory")]
    mem_per_cpu: Option<Mebibytes>,
    /// Memory for each GPU
    #[arg(long, value_name = "SIZE", value_parser = size, group = "memory")]
    mem_per_gpu: Option<Mebibytes>,
    /// Generic resources on each node, such as gpu:a100:2
    #[arg(long, value_name = "LIST")]
    gres: Option<String>,
    /// GPUs for the whole job
    #[arg(short = 'G', long, value_name = "[TYPE:]N", value_parser = gpus)]
    gpus: Option<u32>,
    /// GPUs on each node
    #[arg(long, value_name = "[TYPE:]N", value_parser = gpus)]
    gpus_per_node: Option<u32>,
    /// GPUs for each task
    #[arg(long, value_name = "[TYPE:]N", value_parser = gpus)]
    gpus_per_task: Option<u32>,
    /// CPUs for each GPU
    #[arg(long, value_name = "N")]
    cpus_per_gpu: Option<u32>,
    /// The indexes of a job array, such as 0-15%4
    #[arg(short, long, value_name = "INDEXES", value_parser = array)]
    array: Option<String>,
    /// The working directory [default: this one]
    #[arg(short = 'D', long, value_name = "DIR")]
    chdir: Option<PathBuf>,
    /// Only gives the job its default name
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    wrap: Option<OsString>,
}

impl SbatchOptions {
    pub fn work_dir(&self) -> std::io::Result<PathBuf> {
        let here = std::env::current_dir()?;
        Ok(self.chdir.as_ref().map(|dir| here.join(dir)).unwrap_or(here))
    }

    /// What sbatch would send, but for the user, the working directory and the submit line.
    pub fn submission(&self) -> Submission<'_> {
        let unnamed: &[u8] = if self.wrap.is_some() { b"wrap" } else { b"sbatch" };
        let per_cpu = self.mem_per_cpu.map(|each| Memory::new(each, true));
        Submission {
            name: self.job_name.as_deref().map_or(unnamed, OsStrExt::as_bytes),
            account: self.account.as_deref().unwrap_or_default(),
            partition: self.partition.as_deref().unwrap_or_default(),
            qos: self.qos.as_deref().unwrap_or_default(),
            time_limit: self.time.map(|time| time.minutes().filter(|&minutes| minutes > Minutes(0)).into()),
            nodes: self.nodes,
            tasks: self.ntasks,
            tasks_per_node: self.ntasks_per_node,
            cpus_per_task: self.cpus_per_task,
            memory: self.mem.map(|each| Memory::new(each, false)).or(per_cpu),
            gpus: GpuRequest {
                per_job: self.gpus.unwrap_or(0),
                per_node: self.gpus_per_node.or(self.gres.as_deref().map(GpuRequest::count_in)).unwrap_or(0),
                per_socket: 0,
                per_task: self.gpus_per_task.unwrap_or(0),
                cpus_each: self.cpus_per_gpu.unwrap_or(0),
                memory_each: self.mem_per_gpu.unwrap_or_default(),
            },
            array: self.array.as_deref().unwrap_or_default(),
            ..Submission::default()
        }
    }
}

fn least_nodes(text: &str) -> Result<u32, &'static str> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    match (least.parse(), most.parse()) {
        (Ok(least @ 1..), Ok(most)) if least <= most => Ok(least),
        _ => Err("expected a number of nodes, or a range such as 2-4"),
    }
}

fn size(text: &str) -> Result<Mebibytes, &'static str> {
    const EXPECTED: &str = "expected a whole number of MiB, or one with K, M, G or T";
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let kib: u64 = match unit.to_ascii_uppercase().as_str() {
        "K" | "KB" => 1,
        "" | "M" | "MB" => 1 << 10,
        "G" | "GB" => 1 << 20,
        "T" | "TB" => 1 << 30,
        _ => return Err(EXPECTED),
    };
    let total = digits.parse().ok().and_then(|number| kib.checked_mul(number));
    total.map(|total| Mebibytes(total.div_ceil(1024))).ok_or(EXPECTED)
}

fn gpus(text: &str) -> Result<u32, &'static str> {
    let count = |item: &str| item.rsplit(':').next()?.parse::<u32>().ok();
    let total = text.split(',').try_fold(0, |total: u32, item| total.checked_add(count(item)?));
    total.ok_or("expected a number of GPUs, such as 2 or a100:2")
}

fn array(text: &str) -> Result<String, &'static str> {
    let has_tasks = |array| Submission { array, ..Submission::default() }.array_tasks() > 0;
    text.split(',').all(has_tasks).then(|| text.to_owned()).ok_or("expected indexes such as 0-15, 1,3,5 or 0-15:4%2")
}
