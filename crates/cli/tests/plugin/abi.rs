//! The controller's C ABI, given what Slurm never passes.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

use spredict::controller::Facts;
use spredict::controller::ffi::{
    CDecision, CScheduler, CSubmission, spredict_controller_close, spredict_controller_open, spredict_decide_submit,
    spredict_decide_update, spredict_decision_free,
};
use spredict::ffi::{Growable, Status};
use spredict_testbed::wait_until;

use crate::model;

fn blank<T: Growable>() -> T {
    // SAFETY: `Growable` makes zeros valid, and puts `size` first.
    unsafe {
        let mut value: T = std::mem::zeroed();
        (&raw mut value).cast::<u32>().write(size_of::<T>() as u32);
        value
    }
}

#[test]
fn bad_arguments_give_a_status_and_leave_the_decision_alone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("spredict.toml"), "state_dir = '.'").unwrap();
    model::save(&folder.path().join("model"), None);
    Facts::default().save(&folder.path().join("facts.json"), None).unwrap();
    let slurm_conf = CString::new(folder.path().join("slurm.conf").into_os_string().into_encoded_bytes()).unwrap();
    let huge = CString::new(vec![b'x'; 1 << 20]).unwrap();
    let (mut controller, scheduler, job) = (null_mut(), blank::<CScheduler>(), blank::<CSubmission>());
    // SAFETY: every pointer is null or valid.
    unsafe {
        assert_eq!(spredict_controller_open(null(), c"/".as_ptr(), None, &mut controller), Status::NullPointer);
        assert_eq!(spredict_controller_open(slurm_conf.as_ptr(), c"/".as_ptr(), None, null_mut()), Status::NullPointer);
        assert_eq!(spredict_controller_open(slurm_conf.as_ptr(), c"/".as_ptr(), None, &mut controller), Status::Ok);
        let decide = |job: *const CSubmission| {
            let mut decision = blank::<CDecision>();
            let status = spredict_decide_submit(controller, &scheduler, job, &mut decision);
            let is_logged = !decision.log_line.is_null() && CStr::from_ptr(decision.log_line).to_bytes().is_ascii();
            spredict_decision_free(&mut decision);
            assert!(decision.log_line.is_null() && decision.fields == 0);
            (status, is_logged)
        };
        wait_until("the model to load", || decide(&job) == (Status::Ok, true));
        assert_eq!(decide(&CSubmission { name: c"\xff\xfe".as_ptr(), ..job }), (Status::Ok, true));
        assert_eq!(decide(&CSubmission { submit_line: huge.as_ptr(), ..job }), (Status::Ok, true));
        let largest = CSubmission { cpus: u32::MAX, nodes: u32::MAX, memory_mib: u64::MAX, flags: u32::MAX, ..job };
        assert_eq!(decide(&largest), (Status::Ok, true));
        assert_eq!(decide(&CSubmission { name: huge.as_ptr(), ..job }), (Status::InvalidArgument, false));
        assert_eq!(decide(&CSubmission { admin_comment: c"\xff".as_ptr(), ..job }), (Status::InvalidArgument, false));
        let forged = CSubmission { admin_comment: c"\xff spredict:limit=1,limit_was=9".as_ptr(), ..job };
        let mut decision = blank::<CDecision>();
        assert_eq!(spredict_decide_submit(controller, &scheduler, &forged, &mut decision), Status::Ok);
        assert_eq!(CStr::from_ptr(decision.admin_comment), c"\u{fffd}");
        spredict_decision_free(&mut decision);
        assert_eq!(decide(&CSubmission { size: 8, ..job }), (Status::InvalidArgument, false));
        assert_eq!(decide(null()), (Status::NullPointer, false));
        assert_eq!(spredict_decide_submit(controller, &scheduler, &job, null_mut()), Status::NullPointer);
        assert_eq!(spredict_decide_update(null(), &scheduler, &blank(), &mut blank()), Status::NullPointer);
        spredict_decision_free(null_mut());
        spredict_controller_close(null_mut());
        spredict_controller_close(controller);
    }
}
